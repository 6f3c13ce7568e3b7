package dev.gestlet

import java.nio.ByteBuffer

/**
 * Any frame to the model's square, byte for byte as in Python.
 *
 * Each output pixel is the mean of 2×2 samples. docs/hosts.md gives the arithmetic.
 */
class Resizer(private val size: Int, private val colour: Boolean = false) {
    /** The last frame's upright luma or RGB, centred on black. */
    val square = ByteArray(if (colour) size * size * RGB_CHANNELS else size * size)

    private val samples = Samples(size)
    private val chromaSamples = Samples(size)

    fun resize(picture: Picture) {
        square.fill(0)
        samples.place(picture, picture.layout)
        val pixels = picture.pixels
        val levels = picture.levels
        val chroma = picture.chroma
        val red = picture.format.offsetOf(0)
        val green = picture.format.offsetOf(1)
        val blue = picture.format.offsetOf(2)
        when {
            colour && chroma != null -> {
                chromaSamples.place(picture, picture.chromaLayout)
                forEachPixel { at, x, y ->
                    val cb = chromaSamples.mean(chroma.u, x, y, 0)
                    val cr = chromaSamples.mean(chroma.v, x, y, 0)
                    square.putRgb(at, levels.tinted(levels.full(samples.mean(pixels, x, y, 0)), cb, cr))
                }
            }
            colour -> forEachPixel { at, x, y ->
                square[RGB_CHANNELS * at] = levels.full(samples.mean(pixels, x, y, red)).toByte()
                square[RGB_CHANNELS * at + 1] = levels.full(samples.mean(pixels, x, y, green)).toByte()
                square[RGB_CHANNELS * at + 2] = levels.full(samples.mean(pixels, x, y, blue)).toByte()
            }
            picture.format.bytes == 1 -> forEachPixel { at, x, y ->
                square[at] = levels.full(samples.mean(pixels, x, y, 0)).toByte()
            }
            else -> forEachPixel { at, x, y ->
                val weighted = RED_WEIGHT * samples.sum(pixels, x, y, red) +
                    GREEN_WEIGHT * samples.sum(pixels, x, y, green) +
                    BLUE_WEIGHT * samples.sum(pixels, x, y, blue)
                square[at] = ((weighted + 512) shr 10).toByte() // four samples, in 256ths, rounded
            }
        }
    }

    /** Visits each pixel of the picture, with its place in the square. */
    private inline fun forEachPixel(visit: (at: Int, x: Int, y: Int) -> Unit) {
        for (y in 0 until samples.down) {
            val rowStart = ((size - samples.down) / 2 + y) * size + (size - samples.across) / 2
            for (x in 0 until samples.across) visit(rowStart + x, x, y)
        }
    }

    private companion object {
        // BT.601's weights, in 256ths.
        const val RED_WEIGHT = 77
        const val GREEN_WEIGHT = 150
        const val BLUE_WEIGHT = 29
    }
}

/** Where the samples lie in one plane: two columns and two rows for each output pixel. */
private class Samples(private val size: Int) {
    private val columns = IntArray(2 * size)
    private val rows = IntArray(2 * size)

    // How many of the square's pixels the picture takes up.
    var across = 0
        private set
    var down = 0
        private set

    fun place(picture: Picture, layout: Layout) {
        val longest = maxOf(picture.right - picture.left, picture.bottom - picture.top)
        across = place(columns, layout.columns, picture.left, picture.right - picture.left, longest)
        down = place(rows, layout.rows, picture.top, picture.bottom - picture.top, longest)
    }

    fun sum(plane: ByteBuffer, x: Int, y: Int, channel: Int): Int {
        val left = columns[2 * x] + channel
        val right = columns[2 * x + 1] + channel
        val upper = rows[2 * y]
        val lower = rows[2 * y + 1]
        return plane.level(upper + left) + plane.level(upper + right) + plane.level(lower + left) + plane.level(lower + right)
    }

    fun mean(plane: ByteBuffer, x: Int, y: Int, channel: Int) = (sum(plane, x, y, channel) + 2) shr 2

    private fun place(samples: IntArray, offsets: IntArray, start: Int, length: Int, longest: Int): Int {
        val pixels = maxOf((2 * size * length + longest) / (2 * longest), 1)
        for (sample in 0 until 2 * pixels) samples[sample] = offsets[start + (2 * sample + 1) * length / (4 * pixels)]
        return pixels
    }
}
