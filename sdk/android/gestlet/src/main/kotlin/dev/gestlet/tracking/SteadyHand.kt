package dev.gestlet.tracking

import dev.gestlet.Hand
import dev.gestlet.Side
import dev.gestlet.XYZ
import kotlin.math.PI
import kotlin.math.hypot

/** Turns a hand's jittery points into a steady pointer and pinch. pointer.py gives the reasons. */
class SteadyHand {
    private val hand = Hand()
    private val tip = OneEuroFilter()
    private val gap = OneEuroFilter()

    fun reset() {
        tip.reset()
        gap.reset()
    }

    fun update(points: FloatArray, isRight: Boolean, width: Int, height: Int, timeS: Double): Hand {
        val toKnuckles = KNUCKLES.sumOf { hypot(apart(points, WRIST, it), difference(points, WRIST, it, 2)) }
        val palm = maxOf(toKnuckles / KNUCKLES.size, 1.0)
        tip.update(points[XYZ * INDEX_TIP].toDouble(), points[XYZ * INDEX_TIP + 1].toDouble(), timeS, palm)
        gap.update(apart(points, THUMB_TIP, INDEX_TIP) / palm, 0.0, timeS, 1.0)
        points.copyInto(hand.points)
        hand.side = if (isRight) Side.RIGHT else Side.LEFT
        hand.pointerX = (tip.x / width).toFloat().coerceIn(0f, 1f)
        hand.pointerY = (tip.y / height).toFloat().coerceIn(0f, 1f)
        hand.pinch = ((gap.x - CLOSED) / (WIDE - CLOSED)).toFloat().coerceIn(0f, 1f)
        return hand
    }

    private fun difference(points: FloatArray, first: Int, second: Int, axis: Int) =
        points[XYZ * first + axis].toDouble() - points[XYZ * second + axis]

    private fun apart(points: FloatArray, first: Int, second: Int) =
        hypot(difference(points, first, second, 0), difference(points, first, second, 1))

    private companion object {
        const val WRIST = 0
        const val THUMB_TIP = 4
        const val INDEX_TIP = 8
        val KNUCKLES = intArrayOf(5, 9, 13, 17)
        const val CLOSED = 0.25
        const val WIDE = 1.25
    }
}

/** Smooths much at rest and little in movement. */
private class OneEuroFilter {
    var x = 0.0
    var y = 0.0
    private var speedX = 0.0
    private var speedY = 0.0
    private var lastS = Double.NaN

    fun reset() {
        lastS = Double.NaN
        speedX = 0.0
        speedY = 0.0
    }

    fun update(newX: Double, newY: Double, timeS: Double, palm: Double) {
        val elapsedS = timeS - lastS
        if (lastS.isNaN()) {
            x = newX
            y = newY
        } else if (elapsedS > 0) {
            val speedShare = share(SPEED_CUTOFF_HZ, elapsedS)
            speedX += speedShare * ((newX - x) / elapsedS / palm - speedX)
            speedY += speedShare * ((newY - y) / elapsedS / palm - speedY)
            val share = share(REST_CUTOFF_HZ + CUTOFF_HZ_PER_SPEED * hypot(speedX, speedY), elapsedS)
            x += share * (newX - x)
            y += share * (newY - y)
        }
        lastS = timeS
    }

    private fun share(cutoffHz: Double, elapsedS: Double) = 1 / (1 + 1 / (2 * PI * cutoffHz * elapsedS))

    private companion object {
        const val REST_CUTOFF_HZ = 0.6
        const val CUTOFF_HZ_PER_SPEED = 2.5
        const val SPEED_CUTOFF_HZ = 1.5
    }
}
