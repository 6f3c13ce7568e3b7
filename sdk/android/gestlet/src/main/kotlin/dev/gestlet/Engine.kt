package dev.gestlet

import java.nio.Buffer
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.nio.FloatBuffer

/** The graph's inputs and outputs, allocated once. */
class Tensors(bundle: Bundle) {
    val step: ByteBuffer = direct(bundle.stepShape.reduce(Long::times).toInt() * (if (bundle.isVideo) 1 else 4))
    val past: FloatBuffer = floats(bundle.stateSize)
    val scores: FloatBuffer = floats(bundle.labels.size)
    val clipScores: FloatBuffer = floats(bundle.labels.size)
    val agoS: FloatBuffer = floats(2)
    val nextPast: FloatBuffer = floats(bundle.stateSize)

    /** In the graph's order. */
    val outputs = listOf(scores, clipScores, agoS, nextPast)

    private fun direct(bytes: Int) = ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder())

    private fun floats(count: Int) = direct(4 * count).asFloatBuffer()
}

/** A runtime that is bound to one set of [Tensors]. */
interface Engine : AutoCloseable {
    /** Reads `step` and `past`, and fills the outputs. */
    fun run()
}

/** Opens one of a bundle's formats. */
interface Backend {
    val name: String

    fun open(bundle: Bundle, tensors: Tensors): Engine
}

/** Gathers ticks into steps, and carries the graph's state from one step to the next. */
class Stepper(private val bundle: Bundle, backend: Backend) : AutoCloseable {
    val tensors = Tensors(bundle)
    private val engine = backend.open(bundle, tensors)
    private val window = ByteArray(tensors.step.capacity())
    private val state = FloatArray(bundle.stateSize)
    private var filled = 0

    fun reset() {
        filled = 0
        state.fill(0f)
    }

    /** Adds one tick, and returns whether a step ran. */
    fun tick(data: ByteArray): Boolean {
        data.copyInto(window, filled * data.size)
        if (++filled < bundle.frames) return false
        filled -= bundle.hop
        tensors.step.put(window).rewound()
        tensors.past.put(state).rewound()
        window.copyInto(window, 0, bundle.hop * data.size)
        engine.run()
        tensors.nextPast.get(state).rewound()
        return true
    }

    override fun close() = engine.close()
}

/** Through [Buffer], since the subclasses' own `rewind` is missing on older Android. */
internal fun Buffer.rewound() {
    rewind()
}
