package dev.gestlet.tracking

import dev.gestlet.Picture
import dev.gestlet.XYZ

/** Follows one body. Each joint is the mean of its [sources] among MediaPipe's points. body.py gives the reasons. */
internal class BodyFollower(private val graphs: Graphs, private val sources: List<IntArray>) {
    /** NaN where missing. */
    val points = FloatArray(XYZ * sources.size)

    private val search = Search()
    private val windows = Windows()
    private val snapshot = Snapshot(SNAPSHOT_CELLS)
    private val crop = Crop()
    private val whole = Crop()
    private val noHands = emptyArray<Track?>()
    private var isFollowed = false

    fun reset() {
        isFollowed = false
        search.reset()
    }

    fun follow(picture: Picture, timeS: Double) {
        if (isFollowed && snapshot.stillHolds(picture, timeS)) return
        val wasFollowed = isFollowed
        isFollowed = wasFollowed && read(picture)
        if (!isFollowed && (wasFollowed || isSearchDue(picture, timeS))) {
            val found = graphs.detect(picture, whole.setWhole(picture))
            crop.set(found.crops[0])
            isFollowed = found.scores[0] >= PRESENT && read(picture)
        }
        if (isFollowed) snapshot.take(picture, crop, timeS) else points.fill(Float.NaN)
    }

    private fun isSearchDue(picture: Picture, timeS: Double): Boolean {
        windows.count = 0
        search.plan(picture, timeS, noHands, SEARCH_PRICE, windows)
        return windows.count > 0
    }

    private fun read(picture: Picture): Boolean {
        val reading = graphs.read(picture, crop)
        if (reading.presence < PRESENT) return false
        crop.set(reading.nextCrop).round()
        for (at in points.indices) {
            val own = sources[at / XYZ]
            val sum = own.sumOf { if (reading.scores[1 + it] >= VISIBLE) reading.points[XYZ * it + at % XYZ].toDouble() else Double.NaN }
            points[at] = (sum / own.size).toFloat()
        }
        return true
    }

    companion object {
        /** How many MediaPipe gives. */
        const val POINTS = 33

        private const val PRESENT = 0.5
        private const val VISIBLE = 0.5
        private const val SNAPSHOT_CELLS = 96
        private const val SEARCH_PRICE = 0.4
    }
}
