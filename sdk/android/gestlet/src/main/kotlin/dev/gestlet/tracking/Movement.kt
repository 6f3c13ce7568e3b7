package dev.gestlet.tracking

import dev.gestlet.Picture
import kotlin.math.abs
import kotlin.math.ceil
import kotlin.math.floor

/** The cells of a thumbnail that have changed, and still await a look at each scale. search.py gives the reasons. */
internal class Movement {
    private val sampler = Sampler(SIDE)
    private val whole = Crop()
    private val thumbnail = IntArray(CELLS)
    private val fresh = IntArray(CELLS)
    private val differs = BooleanArray(CELLS)
    private val changed = BooleanArray(CELLS)
    private var awaitsWide = false
    private val awaitsMiddle = BooleanArray(CELLS)

    /** For how many close looks each changed cell has waited, plus one. */
    private val awaitsClose = IntArray(CELLS)
    private val blockWaits = IntArray(BLOCKS * BLOCKS)

    fun start(picture: Picture) {
        sampler.brightness(picture, whole.setWhole(picture), thumbnail)
        awaitsWide = false
        awaitsMiddle.fill(false)
        awaitsClose.fill(0)
    }

    /** Returns whether anything but [hands] has moved. */
    fun note(picture: Picture, hands: Array<Track?>): Boolean {
        sampler.brightness(picture, whole.setWhole(picture), fresh)
        for (cell in 0 until CELLS) differs[cell] = abs(fresh[cell] - thumbnail[cell]) > CHANGED_LEVELS
        if (differs.count { it } < CHANGED_CELLS) return false
        for (cell in 0 until CELLS) changed[cell] = differs[cell] && hasNeighbour(cell) && isInside(picture, cell)
        for (hand in hands) if (hand != null) forEachCellOf(hand.crop) { changed[it] = false }
        if (changed.count { it } < CHANGED_CELLS) return false
        fresh.copyInto(thumbnail)
        awaitsWide = true
        for (cell in 0 until CELLS) {
            if (!changed[cell]) continue
            awaitsMiddle[cell] = true
            awaitsClose[cell] = maxOf(awaitsClose[cell], 1)
        }
        return true
    }

    fun addWideWindow(picture: Picture, windows: Windows) {
        if (awaitsWide) windows.add(picture, 0.5, 0.5, Search.WIDE)
        awaitsWide = false
    }

    /** Around all that has changed. */
    fun addMiddleWindow(picture: Picture, windows: Windows) {
        var left = SIDE
        var top = SIDE
        var right = 0
        var bottom = 0
        for (cell in 0 until CELLS) {
            if (!awaitsMiddle[cell]) continue
            left = minOf(left, cell % SIDE)
            top = minOf(top, cell / SIDE)
            right = maxOf(right, cell % SIDE + 1)
            bottom = maxOf(bottom, cell / SIDE + 1)
        }
        if (right == 0) return
        awaitsMiddle.fill(false)
        val extent = maxOf(right - left, bottom - top).toDouble() / SIDE
        windows.add(picture, (left + right) / 2.0 / SIDE, (top + bottom) / 2.0 / SIDE, (extent + MARGIN).coerceIn(Search.TILE, 1.0))
    }

    /** At the block whose cells have waited longest in all. */
    fun addCloseWindow(picture: Picture, windows: Windows) {
        val waiting = awaitsClose.count { it > 0 }
        if (waiting < CHANGED_CELLS) return
        blockWaits.fill(0)
        for (cell in 0 until CELLS) blockWaits[cell / SIDE / BLOCK * BLOCKS + cell % SIDE / BLOCK] += awaitsClose[cell]
        var block = 0
        for (other in blockWaits.indices) if (blockWaits[other] > blockWaits[block]) block = other
        val share = if (waiting < SMALL_MOVEMENT_CELLS) CLOSEST else CLOSE
        windows.add(picture, (block % BLOCKS + 0.5) / BLOCKS, (block / BLOCKS + 0.5) / BLOCKS, share)
        whole.setWhole(picture)
        forEachCellOf(windows[0]) { awaitsClose[it] = 0 }
        for (cell in 0 until CELLS) if (awaitsClose[cell] > 0) awaitsClose[cell]++
    }

    private fun hasNeighbour(cell: Int) =
        (cell % SIDE > 0 && differs[cell - 1]) || (cell % SIDE < SIDE - 1 && differs[cell + 1]) ||
            (cell >= SIDE && differs[cell - SIDE]) || (cell < CELLS - SIDE && differs[cell + SIDE])

    private fun isInside(picture: Picture, cell: Int) =
        fromMiddle(cell % SIDE) < (picture.right - picture.left) / 2.0 &&
            fromMiddle(cell / SIDE) < (picture.bottom - picture.top) / 2.0

    private fun fromMiddle(index: Int) = abs(index + 0.5 - SIDE / 2) * whole.acrossX / SIDE

    /** Those that [crop] would cover if it were upright. */
    private inline fun forEachCellOf(crop: Crop, visit: (Int) -> Unit) {
        val x = ((crop.x - whole.x) / whole.acrossX + 0.5) * SIDE
        val y = ((crop.y - whole.y) / whole.acrossX + 0.5) * SIDE
        val reach = crop.side / whole.acrossX * SIDE / 2
        for (row in edge(floor(y - reach)) until edge(ceil(y + reach))) {
            for (column in edge(floor(x - reach)) until edge(ceil(x + reach))) visit(row * SIDE + column)
        }
    }

    private fun edge(place: Double) = place.toInt().coerceIn(0, SIDE)

    private companion object {
        const val SIDE = 64
        const val CELLS = SIDE * SIDE
        const val BLOCK = 8
        const val BLOCKS = SIDE / BLOCK
        const val CHANGED_LEVELS = 14
        const val CHANGED_CELLS = 4
        const val CLOSE = 0.45
        const val CLOSEST = 0.24
        const val SMALL_MOVEMENT_CELLS = 120
        const val MARGIN = 0.4
    }
}
