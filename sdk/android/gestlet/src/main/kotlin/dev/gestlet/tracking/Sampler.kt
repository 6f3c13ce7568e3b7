package dev.gestlet.tracking

import dev.gestlet.Picture
import dev.gestlet.level
import dev.gestlet.packRgb
import dev.gestlet.putRgb
import kotlin.math.floor

/** Samples crops at [size] by [size] places, byte for byte as in Python. docs/tracker-hosts.md gives the arithmetic. */
class Sampler(private val size: Int) {
    // What a place's column and its row each add to its x and y, in 4096ths of a pixel.
    private val columnX = IntArray(size)
    private val columnY = IntArray(size)
    private val rowX = IntArray(size)
    private val rowY = IntArray(size)

    /** The region's edge repeats outwards. */
    fun rgb(picture: Picture, crop: Crop, into: ByteArray) {
        if (crop.side < SMALL_SIDE) {
            forEachPlace(crop) { at, x, y -> into.putRgb(at, interpolated(picture, x, y)) }
        } else {
            forEachPlace(crop) { at, x, y -> into.putRgb(at, pixel(picture, x shr FRACTION_BITS, y shr FRACTION_BITS)) }
        }
    }

    /** Green or luma alone. It is enough to notice movement. */
    fun brightness(picture: Picture, crop: Crop, into: IntArray) {
        val green = picture.format.offsetOf(1)
        forEachPlace(crop) { at, x, y ->
            val column = picture.layout.columns[(x shr FRACTION_BITS).coerceIn(picture.left, picture.right - 1)]
            val row = picture.layout.rows[(y shr FRACTION_BITS).coerceIn(picture.top, picture.bottom - 1)]
            into[at] = picture.pixels.level(column + row + green)
        }
    }

    private inline fun forEachPlace(crop: Crop, visit: (at: Int, x: Int, y: Int) -> Unit) {
        for (index in 0 until size) {
            val step = (index + 0.5) / size - 0.5
            columnX[index] = fixedPoint(crop.x + step * crop.acrossX)
            columnY[index] = fixedPoint(crop.y + step * crop.acrossY)
            rowX[index] = fixedPoint(-step * crop.acrossY)
            rowY[index] = fixedPoint(step * crop.acrossX)
        }
        for (row in 0 until size) {
            for (column in 0 until size) {
                visit(row * size + column, columnX[column] + rowX[row], columnY[column] + rowY[row])
            }
        }
    }

    private fun fixedPoint(place: Double) = floor(place * (1 shl FRACTION_BITS)).toInt()

    private fun pixel(picture: Picture, anyX: Int, anyY: Int): Int {
        val x = anyX.coerceIn(picture.left, picture.right - 1)
        val y = anyY.coerceIn(picture.top, picture.bottom - 1)
        val pixels = picture.pixels
        val format = picture.format
        val at = picture.layout.columns[x] + picture.layout.rows[y]
        if (format.bytes > 1) {
            return packRgb(pixels.level(at + format.offsetOf(0)), pixels.level(at + 1), pixels.level(at + format.offsetOf(2)))
        }
        val luma = picture.levels.full(pixels.level(at))
        val chroma = picture.chroma ?: return packRgb(luma, luma, luma)
        val chromaAt = picture.chromaLayout.columns[x] + picture.chromaLayout.rows[y]
        return picture.levels.tinted(luma, chroma.u.level(chromaAt), chroma.v.level(chromaAt))
    }

    /** Bilinear, with weights in 16ths. */
    private fun interpolated(picture: Picture, fixedX: Int, fixedY: Int): Int {
        val x = (fixedX shr (FRACTION_BITS - 4)) - 8
        val y = (fixedY shr (FRACTION_BITS - 4)) - 8
        var red = 128
        var green = 128
        var blue = 128
        for (corner in 0 until 4) {
            val isRight = corner and 1
            val isLower = corner shr 1
            val weight = (if (isRight == 1) x and 15 else 16 - (x and 15)) * (if (isLower == 1) y and 15 else 16 - (y and 15))
            val rgb = pixel(picture, (x shr 4) + isRight, (y shr 4) + isLower)
            red += weight * (rgb shr 16)
            green += weight * ((rgb shr 8) and 0xFF)
            blue += weight * (rgb and 0xFF)
        }
        return packRgb(red shr 8, green shr 8, blue shr 8)
    }

    private companion object {
        const val FRACTION_BITS = 12

        /** The nearest pixel would turn a smaller crop into blocks. */
        const val SMALL_SIDE = 80
    }
}
