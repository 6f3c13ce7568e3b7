package dev.gestlet.tracking

import dev.gestlet.Picture
import kotlin.math.abs
import kotlin.math.sqrt

/** The brightness of a crop at one moment. It tells whether a hand or a body may have moved since it was read. */
internal class Snapshot(cells: Int) {
    private val sampler = Sampler(cells)
    private val crop = Crop()
    private val levels = IntArray(cells * cells)
    private val laterLevels = IntArray(cells * cells)
    private var timeS = 0.0
    private var limit = 0.0

    fun take(picture: Picture, crop: Crop, timeS: Double) {
        sampler.brightness(picture, this.crop.set(crop), levels)
        this.timeS = timeS
        val mean = levels.average()
        val deviation = sqrt(levels.sumOf { (it - mean) * (it - mean) } / levels.size)
        limit = maxOf(MIN_CHANGED_LEVELS, CHANGED_CONTRAST * deviation)
    }

    fun stillHolds(picture: Picture, timeS: Double): Boolean {
        if (timeS - this.timeS >= MAX_AGE_S) return false
        sampler.brightness(picture, crop, laterLevels)
        var changed = 0
        for (cell in levels.indices) if (abs(laterLevels[cell] - levels[cell]) > limit) changed++
        return changed < CHANGED_CELLS
    }

    private companion object {
        // stillness.py gives the reasons.
        const val MAX_AGE_S = 0.45
        const val CHANGED_CELLS = 6
        const val MIN_CHANGED_LEVELS = 10.0
        const val CHANGED_CONTRAST = 0.4
    }
}
