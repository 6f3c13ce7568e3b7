package dev.gestlet

/** What a [Pipeline] runs: a bundle's graph, or the matcher. Its arrays hold the last step's answers. */
internal interface Model {
    val scores: FloatArray
    val clipScores: FloatArray

    /** Seconds since the gesture's start, and since its end. */
    val agoS: FloatArray

    fun reset()

    /** Adds one resized frame, or one skeleton with its presence column. Returns whether that ended a step. */
    fun add(tick: ByteArray): Boolean
}

/**
 * Gathers ticks into steps, and carries the graph's state from one step to the next.
 *
 * If it `dozes`, it keeps its last answer for as long as a video's picture stays the same, or nobody is in view.
 */
internal class Stepper(private val bundle: Bundle, backend: Backend, dozes: Boolean = false) : Model, AutoCloseable {
    override val scores = FloatArray(bundle.labels.size).also { it[NONE] = 1f }
    override val clipScores = scores.copyOf()
    override val agoS = FloatArray(2)

    private val dozing = if (dozes && bundle.isVideo) Dozing(bundle) else null
    private val step = Tensor("step", *bundle.stepShape, holdsBytes = bundle.isVideo)
    private val past = Tensor("past", 1, bundle.stateSize)
    private val nextPast = Tensor("next_past", 1, bundle.stateSize)
    private val answers = listOf(Tensor("scores", 1, scores.size), Tensor("clip_scores", 1, scores.size), Tensor("ago_s", 1, 2))

    /** A bundle whose gestures are all taught has no graph. */
    private val engine =
        if (scores.size == 1) null else backend.engine(bundle.graphFile(backend.name), listOf(step, past), answers + nextPast)
    private val window = ByteArray(step.bytes.capacity())
    private val tickBytes = window.size / bundle.frames
    private var filled = 0
    private var isIdle = false

    override fun reset() {
        filled = 0
        isIdle = false
        past.clear()
        dozing?.reset()
    }

    /** Whether the next [ticks] may repeat the last one unseen: it dozes, and they end no step. */
    fun canSkip(ticks: Int): Boolean = dozing != null && dozing.isAsleep && filled + ticks < bundle.frames

    override fun add(tick: ByteArray): Boolean {
        tick.copyInto(window, filled * tickBytes)
        filled++
        if (filled < bundle.frames) return false
        dozing?.watch(tick)
        val isBlank = !bundle.isVideo && window.all { it.toInt() == 0 }
        if (dozing?.isAsleep != true && !(isIdle && isBlank)) run(isBlank)
        window.copyInto(window, destinationOffset = 0, startIndex = bundle.hop * tickBytes)
        filled -= bundle.hop
        return true
    }

    private fun run(isBlank: Boolean) {
        step.bytes.put(window).backToStart()
        (engine ?: return).run()
        isIdle = isBlank && past.bytes == nextPast.bytes // then the answer cannot change either
        past.copyFrom(nextPast)
        answers[0].read(scores)
        answers[1].read(clipScores)
        answers[2].read(agoS)
    }

    override fun close() {
        engine?.close()
    }
}
