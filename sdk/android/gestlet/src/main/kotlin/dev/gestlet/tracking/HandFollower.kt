package dev.gestlet.tracking

import dev.gestlet.Picture

/** Follows one or two hands: finds palms, and gives each hand a slot. hands.py gives the reasons. */
class HandFollower(private val graphs: Graphs, val count: Int) {
    private val slots = arrayOfNulls<Track>(count)
    private val lastInSlot = arrayOfNulls<Track>(count)
    private val search = Search()
    private val windows = Windows()
    private val candidate = Crop()
    private val wasWanted = BooleanArray(DETECTIONS)

    /** The joints of the hand in [slot], if there is one. */
    fun points(slot: Int): FloatArray? = slots[slot]?.points

    fun isRight(slot: Int) = slots[slot]?.isRight == true

    fun reset() {
        slots.fill(null)
        lastInSlot.fill(null)
        search.reset()
    }

    fun follow(picture: Picture, timeS: Double) {
        retryLost(picture, timeS)
        windows.count = 0
        followTracks(picture, timeS)
        if (windows.count == 0) search.plan(picture, timeS, slots, searchPrice(timeS), windows)
        for (index in 0 until windows.count) searchIn(picture, windows[index], timeS)
        dropExtraTrack()
        for (slot in 0 until count) lastInSlot[slot] = slots[slot] ?: lastInSlot[slot]
    }

    private val isFull get() = slots.all { it != null }

    /** Adds a window for each hand that is lost. */
    private fun followTracks(picture: Picture, timeS: Double) {
        for (slot in 0 until count) {
            val track = slots[slot] ?: continue
            if (track.follow(graphs, picture, timeS)) continue
            slots[slot] = null
            if (!track.isConvincing) {
                lastInSlot[slot] = null
            } else if (search.spend(timeS, LOST_PRICE)) {
                with(track.crop) { windows.add().set(x, y, LOST_WINDOW * acrossX, LOST_WINDOW * acrossY) }
            }
        }
    }

    private fun retryLost(picture: Picture, timeS: Double) {
        for (slot in 0 until count) {
            val last = lostWithin(slot, timeS, RETRY_S) ?: continue
            consider(picture, last.crop, SURE_PALM, timeS)
        }
    }

    private fun lostWithin(slot: Int, timeS: Double, seconds: Double) =
        lastInSlot[slot]?.takeIf { slots[slot] == null && timeS - it.readS < seconds }

    private fun searchPrice(timeS: Double): Double {
        if (isFull) return TAKE_OVER_PRICE
        for (slot in 0 until count) if (lostWithin(slot, timeS, REMEMBER_S) != null) return LOST_PRICE
        return 1.0
    }

    private fun searchIn(picture: Picture, window: Crop, timeS: Double) {
        val found = graphs.detect(picture, window)
        for (at in found.scores.indices) wasWanted[at] = found.scores[at] >= DOUBTFUL_PALM && isWanted(found.crops[at])
        var isBest = true
        for (at in found.scores.indices) {
            if (!wasWanted[at]) continue
            if (isBest || found.scores[at] >= SURE_PALM) consider(picture, found.crops[at], found.scores[at].toDouble(), timeS)
            isBest = false
        }
    }

    /** Reads a detected palm if it could get a slot, and gives it one if it is a hand. */
    private fun consider(picture: Picture, crop: Crop, score: Double, timeS: Double) {
        if (!isWanted(crop)) return
        val minPresence = maxOf(EVIDENCE - score, Track.STAYS)
        val reading = graphs.readWell(picture, candidate.set(crop), minPresence, FIRST_MISFIT) ?: return
        if (!isWanted(reading.nextCrop)) return
        if (isFull) slots[smallestSlot()] = null
        val track = Track(reading, picture, timeS)
        slots[slotFor(track)] = track
    }

    private fun isWanted(crop: Crop): Boolean {
        if (slots.any { it != null && (holdOneHand(crop, it.crop) || it.crop.side > OTHER_PERSON * crop.side) }) return false
        return !isFull || crop.side > TAKE_OVER * size(smallestSlot())
    }

    /** The free slot of a hand just lost near here, or else the one that its handedness names. */
    private fun slotFor(found: Track): Int {
        if (count == 1 || slots[1] != null) return 0
        if (slots[0] != null) return 1
        val first = distanceToLost(0, found)
        val second = distanceToLost(1, found)
        return if (second < first || (second == first && found.isRight)) 1 else 0
    }

    private fun distanceToLost(slot: Int, found: Track): Double {
        val last = lostWithin(slot, found.readS, REMEMBER_S) ?: return 1.0
        return minOf(last.crop.distanceTo(found.crop) / last.crop.side, 1.0)
    }

    /** Two tracks may have slid onto one hand, or a much nearer hand may have arrived. */
    private fun dropExtraTrack() {
        if (count < 2) return
        val first = slots[0] ?: return
        val second = slots[1] ?: return
        val smaller = smallestSlot()
        if (holdOneHand(first.crop, second.crop) || size(1 - smaller) > OTHER_PERSON * size(smaller)) slots[smaller] = null
    }

    private fun size(slot: Int): Double = slots[slot]!!.crop.side

    /** Of slots that are all taken. */
    private fun smallestSlot() = if (count == 2 && size(1) < size(0)) 1 else 0

    private fun holdOneHand(first: Crop, second: Crop) = first.distanceTo(second) < SAME_HAND * maxOf(first.side, second.side)

    companion object {
        /** How many the detector gives. */
        const val DETECTIONS = 4

        private const val SURE_PALM = 0.5
        private const val DOUBTFUL_PALM = 0.25
        private const val EVIDENCE = 1.2
        private const val FIRST_MISFIT = 0.1
        private const val SAME_HAND = 0.25
        private const val TAKE_OVER = 1.5
        private const val OTHER_PERSON = 2.2
        private const val REMEMBER_S = 1.0
        private const val RETRY_S = 0.3
        private const val LOST_WINDOW = 2.5
        private const val LOST_PRICE = 0.5
        private const val TAKE_OVER_PRICE = 4.0
    }
}
