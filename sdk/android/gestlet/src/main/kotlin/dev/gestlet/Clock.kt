package dev.gestlet

import kotlin.math.abs
import kotlin.math.floor

/** Lays ticks [intervalS] apart from the first frame on, and counts those that each frame fills. */
class Clock(private val intervalS: Double) {
    private var originS = Double.NaN
    private var lastS = Double.NaN
    private var ticks = 0L
    private var jumps = 0
    private var stalls = 0
    private var counted = 0

    /** Whether the last frame started a new stream. */
    var fresh = false
        private set

    fun reset() {
        lastS = Double.NaN
    }

    /** Returns how many ticks this frame fills; 0 means skip it. */
    fun advance(timeS: Double): Int {
        if (!timeS.isFinite()) throw GestletException("timeS must be a finite number of seconds, got $timeS.")
        val spacing = timeS - lastS
        counted = if (spacing == 1.0) counted + 1 else 0
        fresh = !(abs(spacing) <= MAX_GAP_S)
        if (fresh) {
            jumps = if (spacing > 0) jumps + 1 else 0
            originS = timeS
            lastS = timeS
            ticks = 1
            stalls = 0
            if (jumps < MAX_JUMPS) return 1
            val unit = if (spacing >= 1e6) "nanoseconds" else if (spacing >= 1e3) "microseconds" else "milliseconds"
            throw GestletException("Frames arrive $spacing apart, so timeS looks like $unit. Pass seconds.")
        }
        if (spacing <= 0) {
            if (++stalls < MAX_STALLS) return 0
            throw GestletException("timeS has not advanced for $MAX_STALLS frames. Pass each frame's own time in seconds.")
        }
        lastS = timeS
        jumps = 0
        stalls = 0
        if (counted >= MAX_COUNTED) throw GestletException("timeS looks like a frame counter. Pass seconds.")
        val before = ticks
        ticks = floor((timeS - originS) / intervalS + EARLY).toLong() + 1
        return (ticks - before).toInt()
    }

    private companion object {
        const val MAX_GAP_S = 1.5
        const val EARLY = 0.25
        const val MAX_JUMPS = 8
        const val MAX_STALLS = 300
        const val MAX_COUNTED = 8
    }
}
