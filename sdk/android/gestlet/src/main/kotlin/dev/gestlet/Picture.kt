package dev.gestlet

import java.nio.ByteBuffer

/** Left, top, right and bottom, as shares of the upright picture. */
data class Region(val left: Double, val top: Double, val right: Double, val bottom: Double) {
    init {
        if (!(0 <= left && left < right && right <= 1 && 0 <= top && top < bottom && bottom <= 1)) {
            throw GestletException("A region runs from 0 to 1, with left < right and top < bottom; got $this.")
        }
    }
}

/**
 * The present frame, as if it were upright. It is set anew for each frame.
 *
 * The pixel at x and y lies at `layout.columns[x] + layout.rows[y]` in its buffer.
 */
class Picture(val format: PixelFormat, private val mirrored: Boolean = false, private val region: Region? = null) {
    internal var pixels: ByteBuffer = ByteBuffer.allocate(0)
        private set
    internal var chroma: Chroma? = null
        private set
    internal val layout = Layout(subsampling = 1)
    internal val chromaLayout = Layout(subsampling = 2)
    internal val levels = Levels(format == PixelFormat.YUV_VIDEO_RANGE)

    var width = 0
        private set
    var height = 0
        private set

    // The region in pixels. Its right and bottom edges are excluded.
    internal var left = 0
    internal var top = 0
    internal var right = 0
    internal var bottom = 0

    /** The sizes are those of the stored frame. Reads from the buffer's start, and leaves its position as it is. */
    fun set(pixels: ByteBuffer, width: Int, height: Int, rowStride: Int, pixelStride: Int, rotation: Int, chroma: Chroma?) {
        check(pixels, width, height, rowStride, pixelStride, rotation)
        this.pixels = pixels
        this.chroma = chroma.takeIf { format.isYuv }
        this.width = if (rotation % 180 == 0) width else height
        this.height = if (rotation % 180 == 0) height else width
        layout.place(this.width, this.height, rotation, mirrored, rowStride, pixelStride)
        this.chroma?.let {
            if (!it.holds(width, height)) throw GestletException("Pass the frame's chroma planes with their own strides.")
            chromaLayout.place(this.width, this.height, rotation, mirrored, it.rowStride, it.pixelStride)
        }
        placeRegion()
    }

    private fun placeRegion() {
        left = if (region == null) 0 else (region.left * width + 0.5).toInt()
        top = if (region == null) 0 else (region.top * height + 0.5).toInt()
        right = if (region == null) width else (region.right * width + 0.5).toInt()
        bottom = if (region == null) height else (region.bottom * height + 0.5).toInt()
        if (minOf(right - left, bottom - top) < MIN_SIDE) {
            throw GestletException("Each side of $region needs $MIN_SIDE pixels of the picture. Choose a larger one.")
        }
    }

    private fun check(pixels: ByteBuffer, width: Int, height: Int, rowStride: Int, pixelStride: Int, rotation: Int) {
        if (rotation !in 0..270 || rotation % 90 != 0) {
            throw GestletException("rotation must be 0, 90, 180 or 270, got $rotation.")
        }
        if (width !in MIN_SIDE..MAX_SIDE || height !in MIN_SIDE..MAX_SIDE) {
            throw GestletException(
                "The frame is $width×$height; each side must have $MIN_SIDE to $MAX_SIDE pixels.",
            )
        }
        val rowBytes = (width - 1L) * pixelStride + format.bytes
        val frameBytes = (height - 1L) * rowStride + rowBytes // the last row has no padding
        if (pixelStride < format.bytes || rowStride < rowBytes || pixels.limit() < frameBytes) {
            throw GestletException(
                "${pixels.limit()} bytes with strides $rowStride and $pixelStride do not hold a " +
                    "$format frame of $width×$height. " +
                    "Pass the plane's own strides, and its pixelFormat in the options.",
            )
        }
    }

    private companion object {
        // Python's limits. The upper one also keeps every offset within an Int.
        const val MIN_SIDE = 16
        const val MAX_SIDE = 16384
    }
}

/** Where each upright column and row lies in a plane, in bytes. A chroma plane has one value for 2 pixels each way. */
internal class Layout(private val subsampling: Int) {
    var columns = IntArray(0)
        private set
    var rows = IntArray(0)
        private set
    private var rotation = -1
    private var rowStride = 0
    private var pixelStride = 0

    fun place(width: Int, height: Int, rotation: Int, mirrored: Boolean, rowStride: Int, pixelStride: Int) {
        val isSame = columns.size == width && rows.size == height && rotation == this.rotation
        if (isSame && rowStride == this.rowStride && pixelStride == this.pixelStride) return
        this.rotation = rotation
        this.rowStride = rowStride
        this.pixelStride = pixelStride
        val isTurned = rotation % 180 != 0
        columns = offsets(width, (rotation == 90 || rotation == 180) != mirrored, if (isTurned) rowStride else pixelStride)
        rows = offsets(height, rotation >= 180, if (isTurned) pixelStride else rowStride)
    }

    private fun offsets(length: Int, backwards: Boolean, stride: Int) =
        IntArray(length) { (if (backwards) length - 1 - it else it) / subsampling * stride }
}

internal fun ByteBuffer.level(offset: Int) = get(offset).toInt() and 0xFF
