package dev.gestlet.teaching

import dev.gestlet.Event
import dev.gestlet.Result
import kotlin.math.abs

/** Joins the events of trained and of taught gestures, so that one movement fires once. arbiter.py has the reasons. */
internal class Arbiter(private val trainedPoses: List<String>) {
    var held: Event? = null
    private var waiting: Event? = null
    private var taughtS = Double.NEGATIVE_INFINITY
    private var taughtPoseS = Double.NEGATIVE_INFINITY

    fun reset() {
        held = null
        waiting = null
        taughtS = Double.NEGATIVE_INFINITY
        taughtPoseS = Double.NEGATIVE_INFINITY
    }

    /** Sets the event, the hold and the release of [joined]. */
    fun join(trained: Result, taught: Result, isUnderWay: Boolean, timeS: Double, joined: Result) {
        joined.released = release(trained.released) ?: release(taught.released)
        if (trained.event != null && abs(timeS - taughtS) > QUIET_S) waiting = trained.event
        if (taught.held != null) taughtPoseS = timeS
        val waits = waiting?.takeUnless { taught.event != null || hasLapsed(it, trained, timeS) }
        val waitsWithPose = waits != null && waits.label in trainedPoses
        val mustWait = isUnderWay || (waitsWithPose && abs(timeS - taughtPoseS) < LINGERING_S)
        waiting = waits.takeIf { mustWait }

        joined.event = taught.event ?: waits?.takeUnless { mustWait }?.copy(timeS = timeS)
        if (taught.event != null) taughtS = timeS
        if (joined.event != null && (waitsWithPose || joined.event === taught.held)) {
            joined.released = joined.released ?: endHold(timeS)
            held = joined.event
        }
        joined.held = held
    }

    fun endHold(timeS: Double): Event? = held?.copy(timeS = timeS, endS = timeS).also { held = null }

    /** Only a hold that the app was told of is released. */
    fun release(released: Event?): Event? {
        val hold = held
        if (released == null || hold == null || released.label != hold.label || released.startS != hold.startS) return null
        held = null
        return released
    }

    private fun hasLapsed(event: Event, trained: Result, timeS: Double) =
        if (event.label in trainedPoses) trained.held !== event else abs(timeS - event.timeS) > LONGEST_WAIT_S

    private companion object {
        const val QUIET_S = 0.6
        const val LINGERING_S = 0.3
        const val LONGEST_WAIT_S = 1.5
    }
}
