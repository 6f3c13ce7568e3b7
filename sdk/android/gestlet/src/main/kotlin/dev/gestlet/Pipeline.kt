package dev.gestlet

/** Is told how long each stage of a push took: `clock`, `resize` or `tracker`, `model` and `trigger`. */
fun interface StageListener {
    fun onStage(stage: String, nanoseconds: Long)
}

/** Inline, so that no lambda is allocated for each frame. */
internal inline fun <T> StageListener?.timed(stage: String, work: () -> T): T {
    val listener = this ?: return work()
    val beganNs = System.nanoTime()
    val value = work()
    listener.onStage(stage, System.nanoTime() - beganNs)
    return value
}

/** The way from ticks to events for one model: the clock, the model and the trigger. Only [allowed] labels fire. */
internal class Pipeline(
    val labels: List<String>,
    intervalS: Double,
    val settings: TriggerSettings,
    private val model: Model,
    allowed: Set<String>?,
) {
    val result = Result(labels)
    var listener: StageListener? = null

    /** While a clip is classified, it is told each step. */
    var votes: Votes? = null

    private val clock = Clock(intervalS)
    private val trigger =
        Trigger(settings, labels.size, labels.indices.filter { allowed?.contains(labels[it]) == false }.toSet())
    private var streamBeganS = 0.0
    private var nowS = 0.0

    val startedStream get() = clock.startedStream
    val hasStarted get() = clock.hasStarted

    /** Returns how many ticks the frame fills. [feed] must follow. */
    fun advance(timeS: Double): Int {
        val filled = listener.timed("clock") { clock.advance(timeS) }
        if (filled > 0) nowS = timeS
        result.event = null
        result.released = null
        if (clock.startedStream) {
            result.released = release() // a hold does not outlast a gap in the stream
            model.reset()
            trigger.reset()
            result.scores.fill(0f)
            result.scores[NONE] = 1f
            streamBeganS = timeS
        }
        return filled
    }

    fun feed(tick: ByteArray, filled: Int) = repeat(filled) {
        val beganNs = System.nanoTime()
        if (model.add(tick)) {
            listener?.onStage("model", System.nanoTime() - beganNs)
            endStep()
        }
    }

    fun release(): Event? {
        if (result.held == null) return null
        trigger.release()
        return takeRelease()
    }

    fun reset() {
        clock.reset()
        result.held = null
    }

    private fun endStep() {
        model.scores.copyInto(result.scores)
        votes?.add(model)
        val fired = listener.timed("trigger") { trigger.update(result.scores, nowS) }
        if (trigger.released != NONE) result.released = takeRelease()
        if (fired == NONE) return
        val startS = maxOf(nowS - maxOf(model.agoS[0], 0f), streamBeganS)
        val endS = if (fired == trigger.held) nowS else maxOf(nowS - maxOf(model.agoS[1], 0f), startS)
        result.event = Event(labels[fired], result.scores[fired], nowS, startS, endS)
        if (fired == trigger.held) result.held = result.event
    }

    private fun takeRelease(): Event? {
        val released = result.held?.copy(timeS = nowS, endS = trigger.releasedEndS)
        result.held = null
        return released
    }
}
