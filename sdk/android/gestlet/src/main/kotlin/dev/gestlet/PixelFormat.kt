package dev.gestlet

import java.nio.ByteBuffer

internal const val RGB_CHANNELS = 3

/** Of a YUV frame, a grey model reads only the luma plane. Android's cameras give it in full range. */
enum class PixelFormat(val bytes: Int) {
    YUV(1),
    YUV_VIDEO_RANGE(1),
    GRAY(1),
    RGB(3),
    BGR(3),
    RGBA(4),
    BGRA(4),
    ;

    internal val isYuv: Boolean get() = this == YUV || this == YUV_VIDEO_RANGE

    /** Where red (0), green (1) or blue (2) lies in a pixel. A single byte serves for all three. */
    internal fun offsetOf(channel: Int): Int = when {
        bytes == 1 -> 0
        this == BGR || this == BGRA -> 2 - channel
        else -> channel
    }
}

/** The Cb and Cr planes of a YUV frame, which a colour model and the tracker read. One may serve every frame. */
class Chroma(var u: ByteBuffer, var v: ByteBuffer, var rowStride: Int, var pixelStride: Int) {
    internal fun holds(width: Int, height: Int): Boolean {
        if (pixelStride <= 0 || rowStride <= 0) return false
        val lastOffset = (height - 1L) / 2 * rowStride + (width - 1L) / 2 * pixelStride
        return lastOffset < minOf(u.limit(), v.limit())
    }
}
