package dev.gestlet.tracking

import dev.gestlet.Picture

/** The windows to search in one frame. */
internal class Windows {
    private val crops = Array(MOST) { Crop() }
    var count = 0

    operator fun get(index: Int) = crops[index]

    fun add() = crops[count++]

    /** An upright square at x and y, which run from 0 to 1 in the whole crop, moved to lie inside the region. */
    fun add(picture: Picture, x: Double, y: Double, share: Double) {
        val window = add().setWhole(picture)
        val whole = window.acrossX
        val side = share * whole
        val slackX = maxOf(picture.right - picture.left - side, 0.0) / 2
        val slackY = maxOf(picture.bottom - picture.top - side, 0.0) / 2
        val offsetX = ((x - 0.5) * whole).coerceIn(-slackX, slackX)
        window.set(window.x + offsetX, window.y + ((y - 0.5) * whole).coerceIn(-slackY, slackY), side)
    }

    private companion object {
        const val MOST = 6
    }
}

/** Decides when and where the detector looks. search.py gives the reasons. */
internal class Search {
    private val movement = Movement()
    private var budget = 0.0
    private var budgetS = 0.0
    private var sweptS = 0.0
    private var movedS = 0.0
    private var comparedS = 0.0
    private var sweeps = 0
    private var turn = 0
    private var hasLooked = false

    init {
        reset()
    }

    fun reset() {
        budget = SAVED_SEARCHES
        budgetS = Double.NEGATIVE_INFINITY
        comparedS = Double.NEGATIVE_INFINITY
        sweeps = 0
        turn = 0
        hasLooked = false
    }

    /** Pays for one search, if the budget allows it. */
    fun spend(timeS: Double, price: Double): Boolean {
        if (!canPay(timeS, price)) return false
        budget -= price
        return true
    }

    /** Adds where to search this frame, if anywhere, to empty [windows]. Movement in [hands] calls for no search. */
    fun plan(picture: Picture, timeS: Double, hands: Array<Track?>, price: Double, windows: Windows) {
        if (!hasLooked) {
            hasLooked = true
            movement.start(picture)
            sweptS = timeS
            budgetS = timeS
            movedS = timeS
            tile(picture, windows)
            budget -= windows.count
            return
        }
        if (!canPay(timeS, price)) return
        if (timeS - movedS < QUIET_AFTER_S || timeS - comparedS >= QUIET_INTERVAL_S) {
            comparedS = timeS
            if (movement.note(picture, hands)) movedS = timeS
        }
        addNextWindow(picture, timeS, windows)
        if (windows.count > 0) budget -= price
    }

    private fun addNextWindow(picture: Picture, timeS: Double, windows: Windows) {
        if (timeS - sweptS >= minOf(SWEEP_INTERVAL_S + maxOf(sweptS - movedS, 0.0), MAX_SWEEP_INTERVAL_S)) {
            sweptS = timeS
            tile(picture, windows)
            windows[0].set(windows[++sweeps % windows.count])
            windows.count = 1
            return
        }
        repeat(LOOKS) {
            when (turn) {
                0 -> movement.addMiddleWindow(picture, windows)
                1 -> movement.addCloseWindow(picture, windows)
                else -> movement.addWideWindow(picture, windows)
            }
            turn = (turn + 1) % LOOKS
            if (windows.count > 0) return
        }
    }

    private fun canPay(timeS: Double, price: Double): Boolean {
        budget = minOf(budget + (timeS - budgetS) * SEARCHES_PER_S, SAVED_SEARCHES)
        budgetS = timeS
        return budget >= price
    }

    /** The whole picture at two scales, and then in tiles. */
    private fun tile(picture: Picture, windows: Windows) {
        val whole = windows.add().setWhole(picture).side
        windows.add(picture, 0.5, 0.5, WIDE)
        val rows = if (picture.bottom - picture.top > TWO_TILES * whole) 2 else 1
        val columns = if (picture.right - picture.left > TWO_TILES * whole) 2 else 1
        for (row in 0 until rows) {
            for (column in 0 until columns) {
                windows.add(picture, if (columns == 1) 0.5 else column.toDouble(), if (rows == 1) 0.5 else row.toDouble(), TILE)
            }
        }
    }

    companion object {
        // Sides of windows, as shares of the picture's longer side.
        const val WIDE = 1.4
        const val TILE = 2.0 / 3
        private const val TWO_TILES = 0.8

        private const val LOOKS = 3
        private const val SEARCHES_PER_S = 3.0
        private const val SAVED_SEARCHES = 6.0
        private const val SWEEP_INTERVAL_S = 3.0
        private const val MAX_SWEEP_INTERVAL_S = 10.0
        private const val QUIET_AFTER_S = 1.0
        private const val QUIET_INTERVAL_S = 0.12
    }
}
