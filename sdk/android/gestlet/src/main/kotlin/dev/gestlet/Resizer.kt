package dev.gestlet

import java.nio.ByteBuffer

/** Of a YUV frame, only the luma plane is read. Android's cameras give it in full range. */
enum class PixelFormat(val bytes: Int) { YUV(1), YUV_VIDEO_RANGE(1), GRAY(1), RGB(3), BGR(3), RGBA(4), BGRA(4) }

/** Any frame to the model's grey square, byte for byte as in Python. */
class Resizer(private val size: Int, private val format: PixelFormat, private val mirrored: Boolean) {
    /** The last frame's upright luma, centred on black. */
    val square = ByteArray(size * size)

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
        val turned = rotation % 180 != 0
        val longest = maxOf(width, height)
        val flipX = (rotation == 90 || rotation == 180) != mirrored
        val columns = sample(across, if (turned) height else width, longest, flipX, if (turned) rowStride else pixelStride)
        val rows = sample(down, if (turned) width else height, longest, rotation >= 180, if (turned) pixelStride else rowStride)
        square.fill(0)
        for (y in 0 until rows) {
            val upper = down[2 * y]
            val lower = down[2 * y + 1]
            val start = ((size - rows) / 2 + y) * size + (size - columns) / 2
            for (x in 0 until columns) {
                val left = across[2 * x]
                val right = across[2 * x + 1]
                fun sum(channel: Int) = pixels.byte(upper + left + channel) + pixels.byte(upper + right + channel) +
                    pixels.byte(lower + left + channel) + pixels.byte(lower + right + channel)
                square[start + x] =
                    if (format.bytes == 1) levels[(sum(0) + 2) shr 2] else ((77 * sum(red) + 150 * sum(1) + 29 * sum(2 - red) + 512) shr 10).toByte()
            }
        }
    }

    /** Fills [offsets] with two samples per output pixel along one upright axis, and returns the pixels' count. */
    private fun sample(offsets: IntArray, length: Int, longest: Int, backwards: Boolean, stride: Int): Int {
        val count = maxOf((2 * size * length + longest) / (2 * longest), 1)
        for (index in 0 until 2 * count) {
            val at = (2 * index + 1) * length / (4 * count)
            offsets[index] = (if (backwards) length - 1 - at else at) * stride
        }
        return count
    }

    private fun ByteBuffer.byte(offset: Int) = get(offset).toInt() and 0xFF
}
