package dev.gestlet

/** Turns a frame's levels into full-range RGB, by BT.601. In video range, luma runs from 16 to 235. */
internal class Levels(isVideoRange: Boolean) {
    private val fullRange = IntArray(WHITE + 1) { level ->
        val aboveBlack = (level - VIDEO_BLACK).coerceIn(0, VIDEO_LUMA_SPAN)
        if (isVideoRange) (aboveBlack * WHITE + VIDEO_LUMA_SPAN / 2) / VIDEO_LUMA_SPAN else level
    }
    private val chromaGain = if (isVideoRange) VIDEO_CHROMA_GAIN else FULL_CHROMA_GAIN

    fun full(level: Int) = fullRange[level]

    /** Red, green and blue, packed into one number from its high bytes down. */
    fun tinted(fullLuma: Int, cbLevel: Int, crLevel: Int): Int {
        val cb = ((cbLevel - NO_CHROMA) * chromaGain) shr GAIN_BITS
        val cr = ((crLevel - NO_CHROMA) * chromaGain) shr GAIN_BITS
        return packRgb(
            added(fullLuma, RED_PER_CR * cr),
            added(fullLuma, GREEN_PER_CB * cb + GREEN_PER_CR * cr),
            added(fullLuma, BLUE_PER_CB * cb),
        )
    }

    private fun added(luma: Int, weightedChroma: Int) = (luma + (weightedChroma shr WEIGHT_BITS)).coerceIn(0, WHITE)

    private companion object {
        const val WHITE = 255
        const val NO_CHROMA = 128
        const val VIDEO_BLACK = 16
        const val VIDEO_LUMA_SPAN = 219

        // In 256ths.
        const val WEIGHT_BITS = 8
        const val RED_PER_CR = 359
        const val GREEN_PER_CB = -88
        const val GREEN_PER_CR = -183
        const val BLUE_PER_CB = 454

        // In 64ths.
        const val GAIN_BITS = 6
        const val VIDEO_CHROMA_GAIN = 73
        const val FULL_CHROMA_GAIN = 64
    }
}

internal fun packRgb(red: Int, green: Int, blue: Int) = (red shl 16) or (green shl 8) or blue

internal fun ByteArray.putRgb(pixel: Int, packed: Int) {
    this[RGB_CHANNELS * pixel] = (packed shr 16).toByte()
    this[RGB_CHANNELS * pixel + 1] = (packed shr 8).toByte()
    this[RGB_CHANNELS * pixel + 2] = packed.toByte()
}
