package dev.gestlet

import kotlin.math.abs

/** Compares the last square of each step with the one at which the picture last changed. */
internal class Dozing(bundle: Bundle) {
    private val size = bundle.size
    private val channels = if (bundle.colour) RGB_CHANNELS else 1
    private val cellsAcross = size / CELL
    private val stillStepsNeeded =
        Math.round(maxOf(STILL_S, bundle.frames * bundle.intervalS) / (bundle.hop * bundle.intervalS))

    private var cells = IntArray(cellsAcross * cellsAcross * channels)
    private var newCells = IntArray(cells.size)
    private var hasCells = false
    private var stillSteps = 0L

    val isAsleep: Boolean get() = stillSteps > stillStepsNeeded

    fun reset() {
        hasCells = false
        stillSteps = 0
    }

    fun watch(square: ByteArray) {
        sumCells(square)
        if (hasCells && !hasChanged()) {
            stillSteps++
            return
        }
        val spare = cells
        cells = newCells
        newCells = spare
        stillSteps = if (hasCells) 0 else maxOf(stillStepsNeeded - FIRST_STEPS + 1, 0)
        hasCells = true
    }

    private fun sumCells(square: ByteArray) {
        newCells.fill(0)
        for (y in 0 until cellsAcross * CELL) {
            for (x in 0 until cellsAcross * CELL) {
                val cell = ((y / CELL) * cellsAcross + x / CELL) * channels
                val pixel = (y * size + x) * channels
                for (channel in 0 until channels) {
                    newCells[cell + channel] += square[pixel + channel].toInt() and 0xFF
                }
            }
        }
    }

    private fun hasChanged(): Boolean {
        for (index in cells.indices) {
            if (abs(newCells[index] - cells[index]) > CHANGED_LEVELS * CELL * CELL) return true
        }
        return false
    }

    private companion object {
        const val STILL_S = 1.2
        const val FIRST_STEPS = 3
        const val CELL = 4
        const val CHANGED_LEVELS = 7
    }
}
