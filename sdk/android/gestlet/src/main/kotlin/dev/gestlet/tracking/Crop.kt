package dev.gestlet.tracking

import dev.gestlet.Picture
import dev.gestlet.Tensor
import kotlin.math.floor
import kotlin.math.hypot

/** A turned square in the upright picture: its centre, and the vector along its top edge. It is reused. */
class Crop {
    var x = 0.0
    var y = 0.0
    var acrossX = 0.0
    var acrossY = 0.0

    val side get() = hypot(acrossX, acrossY)

    fun set(x: Double, y: Double, acrossX: Double, acrossY: Double = 0.0) = apply {
        this.x = x
        this.y = y
        this.acrossX = acrossX
        this.acrossY = acrossY
    }

    fun set(other: Crop) = set(other.x, other.y, other.acrossX, other.acrossY)

    fun distanceTo(other: Crop) = hypot(x - other.x, y - other.y)

    /** The smallest upright square around the picture's region. */
    internal fun setWhole(picture: Picture) = with(picture) {
        set((left + right) / 2.0, (top + bottom) / 2.0, maxOf(right - left, bottom - top).toDouble())
    }

    internal fun isCentredIn(picture: Picture) =
        picture.left <= x && x <= picture.right && picture.top <= y && y <= picture.bottom

    internal fun read(crops: Tensor, row: Int) =
        set(crops[4 * row].toDouble(), crops[4 * row + 1].toDouble(), crops[4 * row + 2].toDouble(), crops[4 * row + 3].toDouble())

    /** Whole pixels, so that runtimes which differ in the last digits still sample the same crop. */
    internal fun round() = set(floor(x + 0.5), floor(y + 0.5), floor(acrossX + 0.5), floor(acrossY + 0.5))

    internal fun write(tensor: Tensor) {
        tensor[0] = x.toFloat()
        tensor[1] = y.toFloat()
        tensor[2] = acrossX.toFloat()
        tensor[3] = acrossY.toFloat()
    }
}
