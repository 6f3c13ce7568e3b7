package dev.gestlet

/** Gathers ticks into steps, and carries the graph's state from one step to the next. */
class Stepper(private val bundle: Bundle, backend: Backend) : AutoCloseable {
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
    }

    /** Adds one resized frame, or one skeleton with its presence column. */
    fun add(tick: ByteArray) {
        tick.copyInto(window, filled * tickBytes)
        filled++
    }

    /** Runs the graph, which fills the outputs of [tensors], and drops the oldest ticks. */
    fun runStep() {
        tensors.step.put(window).backToStart()
        tensors.past.put(state).backToStart()
        window.copyInto(window, destinationOffset = 0, startIndex = bundle.hop * tickBytes)
        filled -= bundle.hop
        engine.run()
        tensors.nextPast.get(state).backToStart()
    }

    override fun close() = engine.close()
}
