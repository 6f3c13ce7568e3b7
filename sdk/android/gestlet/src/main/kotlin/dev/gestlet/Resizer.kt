package dev.gestlet

import java.nio.ByteBuffer

/**
 * Any frame to the model's square, byte for byte as in Python.
 *
 * Each output pixel is the mean of 2×2 samples. docs/hosts.md gives the arithmetic.
 */
class Resizer(
    private val size: Int,
    private val format: PixelFormat,
    private val mirrored: Boolean,
    private val colour: Boolean = false,
) {
    /** The last frame's upright luma or RGB, centred on black. */
    val square = ByteArray(if (colour) size * size * RGB_CHANNELS else size * size)

    private val across = SampleAxis(size)
    private val down = SampleAxis(size)
    private val redOffset = format.offsetOf(0)
    private val greenOffset = format.offsetOf(1)
    private val blueOffset = format.offsetOf(2)
    private val isVideoRange = format == PixelFormat.YUV_VIDEO_RANGE

    /** For each level of the frame, the level in full range. */
    private val fullRange = ByteArray(WHITE + 1) { level ->
        if (isVideoRange) stretchedLuma(level).toByte() else level.toByte()
    }

    fun check(pixels: ByteBuffer, width: Int, height: Int, rowStride: Int, pixelStride: Int, rotation: Int) {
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

    /** Reads from the buffer's start, whatever its position, and leaves the position as it is. */
    fun resize(pixels: ByteBuffer, width: Int, height: Int, rowStride: Int, pixelStride: Int, rotation: Int) {
        square.fill(0)
        placeSamples(width, height, rowStride, pixelStride, rotation, subsampling = 1)
        when {
            colour -> copyColour(pixels)
            format.bytes == 1 -> copyLuma(pixels)
            else -> convertToGrey(pixels)
        }
    }

    /** Adds a YUV frame's chroma to the colour square that [resize] made of its luma. */
    fun tint(chroma: Chroma, width: Int, height: Int, rotation: Int) {
        placeSamples(width, height, chroma.rowStride, chroma.pixelStride, rotation, subsampling = 2)
        val gain = if (isVideoRange) VIDEO_CHROMA_GAIN else FULL_CHROMA_GAIN
        forEachPixel { at, x, y ->
            val cb = ((chroma.u.mean(x, y, 0) - NO_CHROMA) * gain) shr GAIN_BITS
            val cr = ((chroma.v.mean(x, y, 0) - NO_CHROMA) * gain) shr GAIN_BITS
            val first = RGB_CHANNELS * at
            val luma = square[first].toInt() and 0xFF
            square[first] = tinted(luma, RED_PER_CR * cr)
            square[first + 1] = tinted(luma, GREEN_PER_CB * cb + GREEN_PER_CR * cr)
            square[first + 2] = tinted(luma, BLUE_PER_CB * cb)
        }
    }

    private fun copyLuma(pixels: ByteBuffer) = forEachPixel { at, x, y ->
        square[at] = fullRange[pixels.mean(x, y, 0)]
    }

    private fun copyColour(pixels: ByteBuffer) = forEachPixel { at, x, y ->
        val first = RGB_CHANNELS * at
        square[first] = fullRange[pixels.mean(x, y, redOffset)]
        square[first + 1] = fullRange[pixels.mean(x, y, greenOffset)]
        square[first + 2] = fullRange[pixels.mean(x, y, blueOffset)]
    }

    private fun convertToGrey(pixels: ByteBuffer) = forEachPixel { at, x, y ->
        val weighted = RED_WEIGHT * pixels.sum(x, y, redOffset) +
            GREEN_WEIGHT * pixels.sum(x, y, greenOffset) +
            BLUE_WEIGHT * pixels.sum(x, y, blueOffset)
        square[at] = roundedShift(weighted, WEIGHT_BITS + SAMPLE_BITS).toByte()
    }

    /** A chroma plane has one value for every 2 pixels each way, which is its [subsampling]. */
    private fun placeSamples(
        width: Int,
        height: Int,
        rowStride: Int,
        pixelStride: Int,
        rotation: Int,
        subsampling: Int,
    ) {
        val longest = maxOf(width, height)
        val acrossBackwards = (rotation == 90 || rotation == 180) != mirrored
        val downBackwards = rotation >= 180
        if (rotation % 180 == 0) {
            across.place(width, longest, acrossBackwards, pixelStride, subsampling)
            down.place(height, longest, downBackwards, rowStride, subsampling)
        } else {
            across.place(height, longest, acrossBackwards, rowStride, subsampling)
            down.place(width, longest, downBackwards, pixelStride, subsampling)
        }
    }

    /** Visits each pixel of the picture, with its place in the square. */
    private inline fun forEachPixel(visit: (at: Int, x: Int, y: Int) -> Unit) {
        for (y in 0 until down.pixels) {
            val rowStart = (down.margin + y) * size + across.margin
            for (x in 0 until across.pixels) visit(rowStart + x, x, y)
        }
    }

    /** Adds up the 2×2 samples of one output pixel. */
    private fun ByteBuffer.sum(x: Int, y: Int, channelOffset: Int): Int {
        val left = across.offsets[2 * x] + channelOffset
        val right = across.offsets[2 * x + 1] + channelOffset
        val upper = down.offsets[2 * y]
        val lower = down.offsets[2 * y + 1]
        return level(upper + left) + level(upper + right) + level(lower + left) + level(lower + right)
    }

    private fun ByteBuffer.mean(x: Int, y: Int, channelOffset: Int) =
        roundedShift(sum(x, y, channelOffset), SAMPLE_BITS)

    private fun ByteBuffer.level(offset: Int) = get(offset).toInt() and 0xFF

    /** Divides by 2 to the power of [bits], to the nearest whole number. */
    private fun roundedShift(value: Int, bits: Int) = (value + (1 shl (bits - 1))) shr bits

    private fun tinted(luma: Int, weightedChroma: Int) =
        (luma + (weightedChroma shr WEIGHT_BITS)).coerceIn(0, WHITE).toByte()

    private fun stretchedLuma(level: Int): Int {
        val aboveBlack = (level - VIDEO_BLACK).coerceIn(0, VIDEO_LUMA_SPAN)
        return (aboveBlack * WHITE + VIDEO_LUMA_SPAN / 2) / VIDEO_LUMA_SPAN
    }

    private companion object {
        // Python's limits. The upper one also keeps every offset within an Int.
        const val MIN_SIDE = 16
        const val MAX_SIDE = 16384

        const val WHITE = 255
        const val NO_CHROMA = 128

        /** Four samples make a pixel. */
        const val SAMPLE_BITS = 2

        // BT.601's weights, in 256ths.
        const val WEIGHT_BITS = 8
        const val RED_WEIGHT = 77
        const val GREEN_WEIGHT = 150
        const val BLUE_WEIGHT = 29
        const val RED_PER_CR = 359
        const val GREEN_PER_CB = -88
        const val GREEN_PER_CR = -183
        const val BLUE_PER_CB = 454

        // In video range, luma runs from 16 to 235, and chroma is narrowed too. Gains are in 64ths.
        const val VIDEO_BLACK = 16
        const val VIDEO_LUMA_SPAN = 219
        const val GAIN_BITS = 6
        const val VIDEO_CHROMA_GAIN = 73
        const val FULL_CHROMA_GAIN = 64
    }
}

/** Where the samples lie along one axis of the upright picture: two for each output pixel. */
private class SampleAxis(private val size: Int) {
    /** In bytes, into the frame as it is stored. */
    val offsets = IntArray(2 * size)

    /** How many of the square's pixels the picture takes up. */
    var pixels = 0
        private set

    /** The black pixels before the picture. */
    val margin: Int get() = (size - pixels) / 2

    fun place(length: Int, longest: Int, backwards: Boolean, stride: Int, subsampling: Int) {
        pixels = maxOf((2 * size * length + longest) / (2 * longest), 1)
        for (sample in 0 until 2 * pixels) {
            val upright = (2 * sample + 1) * length / (4 * pixels)
            val stored = if (backwards) length - 1 - upright else upright
            offsets[sample] = stored / subsampling * stride
        }
    }
}
