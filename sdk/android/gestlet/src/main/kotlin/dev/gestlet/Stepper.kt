package dev.gestlet

/**
 * Gathers ticks into steps, and carries the graph's state from one step to the next.
 *
 * If it `dozes`, it keeps its last answer for as long as a video's picture stays the same.
 */
class Stepper(private val bundle: Bundle, backend: Backend, dozes: Boolean = false) : AutoCloseable {
    private val dozing = if (dozes && bundle.isVideo) Dozing(bundle) else null
    val tensors = Tensors(bundle)
    private val engine = backend.open(bundle, tensors)
    private val window = ByteArray(tensors.step.capacity())
    private val tickBytes = window.size / bundle.frames
    private val state = FloatArray(bundle.stateSize)
    private var filled = 0

    /** Whether a step's ticks are gathered. Then [runStep] must come before the next [add]. */
    val isFull: Boolean get() = filled == bundle.frames

    fun reset() {
        filled = 0
        state.fill(0f)
        dozing?.reset()
    }

    /** Whether the next [ticks] may repeat the last one unseen: it dozes, and they end no step. */
    fun canSkip(ticks: Int): Boolean = dozing != null && dozing.isAsleep && filled + ticks < bundle.frames

    /** Adds one resized frame, or one skeleton with its presence column. */
    fun add(tick: ByteArray) {
        tick.copyInto(window, filled * tickBytes)
        filled++
        if (isFull) dozing?.watch(tick)
    }

    /** Runs the graph, which fills the outputs of [tensors], and drops the oldest ticks. */
    fun runStep() {
        if (dozing == null || !dozing.isAsleep) {
            tensors.step.put(window).backToStart()
            tensors.past.put(state).backToStart()
            engine.run()
            tensors.nextPast.get(state).backToStart()
        }
        window.copyInto(window, destinationOffset = 0, startIndex = bundle.hop * tickBytes)
        filled -= bundle.hop
    }

    override fun close() = engine.close()
}
