package dev.gestlet

import java.nio.ByteBuffer

/** Of a YUV frame, a grey model reads only the luma plane. Android's cameras give it in full range. */
enum class PixelFormat(val bytes: Int) { YUV(1), YUV_VIDEO_RANGE(1), GRAY(1), RGB(3), BGR(3), RGBA(4), BGRA(4) }

/** The Cb and Cr planes of a YUV frame, which only a colour model reads. One object may serve every frame. */
class Chroma(var u: ByteBuffer, var v: ByteBuffer, var rowStride: Int, var pixelStride: Int) {
    internal fun holds(width: Int, height: Int) = pixelStride > 0 && rowStride > 0 &&
        minOf(u.limit(), v.limit()) > (height - 1L) / 2 * rowStride + (width - 1L) / 2 * pixelStride
}

/** Any frame to the model's square, byte for byte as in Python. */
class Resizer(private val size: Int, private val format: PixelFormat, private val mirrored: Boolean, private val colour: Boolean = false) {
    /** The last frame's upright luma or RGB, centred on black. */
    val square = ByteArray(size * size * if (colour) 3 else 1)

    private val across = IntArray(2 * size)
    private val down = IntArray(2 * size)
    private val red = if (format == PixelFormat.BGR || format == PixelFormat.BGRA) 2 else 0
    private val levels = ByteArray(256) {
        (if (format == PixelFormat.YUV_VIDEO_RANGE) ((it - 16).coerceIn(0, 219) * 255 + 109) / 219 else it).toByte()
    }

    fun check(pixels: ByteBuffer, width: Int, height: Int, rowStride: Int, pixelStride: Int, rotation: Int) {
        if (rotation !in 0..270 || rotation % 90 != 0) throw GestletException("rotation must be 0, 90, 180 or 270, got $rotation.")
        if (width !in 16..16384 || height !in 16..16384) {
            throw GestletException("The frame is $width×$height; each side must have 16 to 16384 pixels.")
        }
        val rowBytes = (width - 1L) * pixelStride + format.bytes // the last row has no padding
        if (pixelStride < format.bytes || rowStride < rowBytes || pixels.limit() < (height - 1L) * rowStride + rowBytes) {
            throw GestletException(
                "${pixels.limit()} bytes with strides $rowStride and $pixelStride do not hold a $format frame of $width×$height. " +
                    "Pass the plane's own strides, and its pixelFormat in the options.",
            )
        }
    }

    /** Reads from the buffer's start, whatever its position, and leaves the position as it is. */
    fun resize(pixels: ByteBuffer, width: Int, height: Int, rowStride: Int, pixelStride: Int, rotation: Int) {
        square.fill(0)
        eachPixel(width, height, rowStride, pixelStride, rotation, 0) { at, x, y ->
            if (colour) {
                for (channel in 0..2) {
                    val mean = (pixels.sum(x, y, if (format.bytes == 1) 0 else Math.abs(red - channel)) + 2) shr 2
                    square[3 * at + channel] = levels[mean]
                }
            } else if (format.bytes == 1) {
                square[at] = levels[(pixels.sum(x, y, 0) + 2) shr 2]
            } else {
                square[at] = ((77 * pixels.sum(x, y, red) + 150 * pixels.sum(x, y, 1) + 29 * pixels.sum(x, y, 2 - red) + 512) shr 10).toByte()
            }
        }
    }

    /** Adds a YUV frame's chroma to the colour square that [resize] made of its luma. */
    fun tint(chroma: Chroma, width: Int, height: Int, rotation: Int) {
        val gain = if (format == PixelFormat.YUV_VIDEO_RANGE) 73 else 64
        eachPixel(width, height, chroma.rowStride, chroma.pixelStride, rotation, 1) { at, x, y ->
            val cb = (((chroma.u.sum(x, y, 0) + 2) shr 2) - 128) * gain shr 6
            val cr = (((chroma.v.sum(x, y, 0) + 2) shr 2) - 128) * gain shr 6
            val luma = square[3 * at].toInt() and 0xFF
            square[3 * at] = (luma + (359 * cr shr 8)).coerceIn(0, 255).toByte()
            square[3 * at + 1] = (luma + (-88 * cb - 183 * cr shr 8)).coerceIn(0, 255).toByte()
            square[3 * at + 2] = (luma + (454 * cb shr 8)).coerceIn(0, 255).toByte()
        }
    }

    /** Visits each pixel of the picture with its place in the square. A plane of half the size has a [shift] of 1. */
    private inline fun eachPixel(width: Int, height: Int, rowStride: Int, pixelStride: Int, rotation: Int, shift: Int, visit: (Int, Int, Int) -> Unit) {
        val turned = rotation % 180 != 0
        val longest = maxOf(width, height)
        val flipX = (rotation == 90 || rotation == 180) != mirrored
        val columns = sample(across, if (turned) height else width, longest, flipX, if (turned) rowStride else pixelStride, shift)
        val rows = sample(down, if (turned) width else height, longest, rotation >= 180, if (turned) pixelStride else rowStride, shift)
        for (y in 0 until rows) {
            val start = ((size - rows) / 2 + y) * size + (size - columns) / 2
            for (x in 0 until columns) visit(start + x, x, y)
        }
    }

    /** Fills [offsets] with two samples per output pixel along one upright axis, and returns the pixels' count. */
    private fun sample(offsets: IntArray, length: Int, longest: Int, backwards: Boolean, stride: Int, shift: Int): Int {
        val count = maxOf((2 * size * length + longest) / (2 * longest), 1)
        for (index in 0 until 2 * count) {
            val at = (2 * index + 1) * length / (4 * count)
            offsets[index] = ((if (backwards) length - 1 - at else at) shr shift) * stride
        }
        return count
    }

    private fun ByteBuffer.sum(x: Int, y: Int, channel: Int): Int {
        val left = across[2 * x] + channel
        val right = across[2 * x + 1] + channel
        return byte(down[2 * y] + left) + byte(down[2 * y] + right) + byte(down[2 * y + 1] + left) + byte(down[2 * y + 1] + right)
    }

    private fun ByteBuffer.byte(offset: Int) = get(offset).toInt() and 0xFF
}
