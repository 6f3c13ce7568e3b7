package dev.gestlet.tracking

import dev.gestlet.Picture
import dev.gestlet.XYZ
import kotlin.math.abs
import kotlin.math.hypot

/** Reads a hand, and once more if the crop fitted it badly. Returns null where there is none. [crop] is overwritten. */
internal fun Graphs.readWell(picture: Picture, crop: Crop, minPresence: Double, maxMisfit: Double): Reading? {
    var reading = read(picture, crop)
    if (reading.presence >= Track.STAYS) {
        val better = reading.nextCrop
        val turned = hypot(better.acrossX - crop.acrossX, better.acrossY - crop.acrossY)
        if (hypot(better.distanceTo(crop), turned / 2) / crop.side > maxMisfit) reading = read(picture, crop.set(better))
    }
    return if (reading.presence < minPresence || !reading.nextCrop.isCentredIn(picture)) null else reading
}

/** One hand, from when it is found until it is lost. tracks.py gives the reasons. */
internal class Track(reading: Reading, picture: Picture, timeS: Double) {
    val points = FloatArray(reading.points.size)

    /** Where to read it next. */
    val crop = Crop()

    /** When it was last read. */
    var readS = timeS
        private set

    private val readPoints = FloatArray(points.size)
    private val jointVelocities = FloatArray(points.size)
    private val ahead = Crop()
    private val snapshot = Snapshot(SNAPSHOT_CELLS)
    private var right = reading.scores[1].toDouble()
    private var presence = 1.0
    private var velocityX = 0.0
    private var velocityY = 0.0
    private var isSlow = false

    val isRight get() = right > 0.5
    val isConvincing get() = presence >= MIN_MEAN_PRESENCE

    init {
        keep(reading, picture, timeS)
    }

    /** Brings [points] up to this frame. Returns whether the hand is still there. */
    fun follow(graphs: Graphs, picture: Picture, timeS: Double): Boolean {
        if (snapshot.stillHolds(picture, timeS)) return true
        val sinceS = timeS - readS
        if (sinceS < COAST_S && isSlow) {
            for (at in points.indices) points[at] = readPoints[at] + jointVelocities[at] * sinceS.toFloat()
            return true
        }

        val leadS = minOf(sinceS, MAX_LEAD_S)
        ahead.set(crop.x + velocityX * leadS, crop.y + velocityY * leadS, crop.acrossX, crop.acrossY)
        val reading = graphs.readWell(picture, ahead, STAYS, MAX_MISFIT) ?: return false
        val waitedS = maxOf(sinceS, MIN_WAIT_S)
        velocityX = (reading.nextCrop.x - crop.x) / waitedS
        velocityY = (reading.nextCrop.y - crop.y) / waitedS
        var speed = 0f
        for (at in points.indices) {
            jointVelocities[at] = (reading.points[at] - readPoints[at]) / waitedS.toFloat()
            if (at % XYZ < 2) speed = maxOf(speed, abs(jointVelocities[at]))
        }
        isSlow = speed / crop.side < SLOW && waitedS < 2 * COAST_S
        keep(reading, picture, timeS)
        return isConvincing
    }

    private fun keep(reading: Reading, picture: Picture, timeS: Double) {
        presence = MEMORY * presence + (1 - MEMORY) * reading.presence
        right = MEMORY * right + (1 - MEMORY) * reading.scores[1]
        reading.points.copyInto(points)
        reading.points.copyInto(readPoints)
        readS = timeS
        snapshot.take(picture, crop.set(reading.nextCrop), timeS)
    }

    companion object {
        /** The presence that keeps a hand. */
        const val STAYS = 0.4

        private const val SNAPSHOT_CELLS = 32
        private const val SLOW = 0.6
        private const val COAST_S = 0.09
        private const val MAX_LEAD_S = 0.1
        private const val MIN_WAIT_S = 0.01
        private const val MAX_MISFIT = 0.3
        private const val MEMORY = 0.8
        private const val MIN_MEAN_PRESENCE = 0.8
    }
}
