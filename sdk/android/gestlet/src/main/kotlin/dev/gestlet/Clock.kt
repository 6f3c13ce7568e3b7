package dev.gestlet

import kotlin.math.abs
import kotlin.math.floor

/** Lays ticks [intervalS] apart from the first frame on, and counts those that each frame fills. */
class Clock(private val intervalS: Double) {
    private var originS = Double.NaN
    private var lastS = Double.NaN
    private var ticks = 0L

    // How many frames in a row have jumped ahead, stood still, or gone up by exactly 1.
    private var jumps = 0
    private var stalls = 0
    private var counted = 0

    /** Whether the last frame started a new stream. */
    var startedStream = false
        private set

    val hasStarted get() = !lastS.isNaN()

    fun reset() {
        lastS = Double.NaN
    }

    /** Returns how many ticks this frame fills; 0 means skip it. */
    fun advance(timeS: Double): Int {
        if (!timeS.isFinite()) {
            throw GestletException("timeS must be a finite number of seconds, got $timeS.")
        }
        val spacing = timeS - lastS // NaN at the first frame
        counted = if (spacing == 1.0) counted + 1 else 0
        startedStream = spacing.isNaN() || abs(spacing) > MAX_GAP_S
        return when {
            startedStream -> startStream(timeS, spacing)
            spacing <= 0 -> stall()
            else -> moveOn(timeS)
        }
    }

    private fun startStream(timeS: Double, spacing: Double): Int {
        jumps = if (spacing > 0) jumps + 1 else 0
        stalls = 0
        originS = timeS
        lastS = timeS
        ticks = 1
        if (jumps >= MAX_JUMPS) {
            throw GestletException(
                "Frames arrive $spacing apart, so timeS looks like ${likelyUnit(spacing)}. Pass seconds.",
            )
        }
        return 1
    }

    private fun stall(): Int {
        stalls++
        if (stalls >= MAX_STALLS) {
            throw GestletException(
                "timeS has not advanced for $MAX_STALLS frames. Pass each frame's own time in seconds.",
            )
        }
        return 0
    }

    private fun moveOn(timeS: Double): Int {
        lastS = timeS
        jumps = 0
        stalls = 0
        if (counted >= MAX_COUNTED) {
            throw GestletException(
                "timeS goes up by exactly 1 each frame, so it looks like a frame counter. Pass seconds.",
            )
        }
        val due = floor((timeS - originS) / intervalS + EARLY).toLong() + 1
        val filled = due - ticks
        ticks = due
        return filled.toInt()
    }

    private fun likelyUnit(spacing: Double) = when {
        spacing >= 1e6 -> "nanoseconds"
        spacing >= 1e3 -> "microseconds"
        else -> "milliseconds"
    }

    private companion object {
        /** A jump in time larger than this, either way, starts a new stream. */
        const val MAX_GAP_S = 1.5

        /** A frame may serve a tick this share of an interval ahead of it, which absorbs jitter. */
        const val EARLY = 0.25

        /** A camera may pause now and then, but so many jumps in a row mean a wrong unit. */
        const val MAX_JUMPS = 8

        /** Ten seconds at 30 fps. */
        const val MAX_STALLS = 300

        /** Frames in a row that lie exactly 1 apart, as no camera's times do. */
        const val MAX_COUNTED = 8
    }
}
