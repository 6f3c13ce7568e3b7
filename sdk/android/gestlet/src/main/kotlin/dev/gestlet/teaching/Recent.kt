package dev.gestlet.teaching

import dev.gestlet.Clock
import dev.gestlet.Event
import dev.gestlet.GestletException

/** The last seconds of a stream, from which a gesture can be taught. Only keypoints are kept. */
internal class Recent(private val values: Int) {
    private val clock = Clock(Teacher.TICK_S)
    private val ring = FloatArray(MAX_TICKS * values)
    private val events = ArrayDeque<Event>()
    private var held: Event? = null
    private var ticks = 0L
    private var lastS = 0.0

    /** The points of an example, when they began, and the trained model's events since the seconds asked for, or still held. */
    class Take(val points: FloatArray, val beganS: Double, val events: List<Event>)

    fun reset() {
        clock.reset()
        ticks = 0
    }

    fun note(points: FloatArray, trainedEvent: Event?, trainedHeld: Event?, timeS: Double) {
        held = trainedHeld
        val filled = clock.advance(timeS)
        if (clock.startedStream) {
            ticks = 0
            events.clear()
        }
        repeat(filled) { points.copyInto(ring, offset(ticks++)) }
        if (filled > 0) lastS = timeS
        if (trainedEvent != null) events.addLast(trainedEvent)
        if (events.size > MAX_TICKS) events.removeFirst()
    }

    /** Without the empty ticks at either end, but for one. Null if all are empty. */
    fun last(seconds: Double): Take? {
        if (!(seconds > 0 && seconds <= MAX_TICKS * Teacher.TICK_S)) {
            throw GestletException("An example is the last 0 to 60 seconds, got $seconds.")
        }
        if (ticks == 0L) throw GestletException("No frame has been pushed yet. Push those that show the gesture.")
        val start = maxOf(ticks - maxOf(Math.rint(seconds / Teacher.TICK_S).toLong(), 1), 0)
        val seen = (start until ticks).filter { tick -> (0 until values).any { ring[offset(tick) + it].isFinite() } }
        if (seen.isEmpty()) return null
        val first = maxOf(seen.first() - 1, start)
        val count = (minOf(seen.last() + 2, ticks) - first).toInt()
        val points = FloatArray(count * values) { ring[offset(first + it / values) + it % values] }
        return Take(points, timeOf(first), events.filter { it.timeS >= timeOf(start) || it == held })
    }

    private fun offset(tick: Long) = (tick % MAX_TICKS).toInt() * values

    private fun timeOf(tick: Long) = lastS - (ticks - 1 - tick) * Teacher.TICK_S
}
