package dev.gestlet

import java.nio.Buffer
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.nio.FloatBuffer

/** The names of a graph's inputs and outputs. */
object Graph {
    const val STEP = "step"
    const val PAST = "past"
    const val SCORES = "scores"
    const val CLIP_SCORES = "clip_scores"
    const val AGO_S = "ago_s"
    const val NEXT_PAST = "next_past"

    /** The outputs that every graph has, in the order that holds if a manifest gives none. */
    val OUTPUTS = listOf(SCORES, CLIP_SCORES, AGO_S, NEXT_PAST)
}

/** The graph's inputs and outputs, allocated once. */
class Tensors(bundle: Bundle) {
    private val stepValues = bundle.stepShape.reduce(Long::times).toInt()

    val step: ByteBuffer = bytes(if (bundle.isVideo) stepValues else stepValues * Float.SIZE_BYTES)
    val past: FloatBuffer = floats(bundle.stateSize)
    val scores: FloatBuffer = floats(bundle.labels.size)
    val clipScores: FloatBuffer = floats(bundle.labels.size)

    /** Seconds since the gesture's start, and since its end. */
    val agoS: FloatBuffer = floats(2)
    val nextPast: FloatBuffer = floats(bundle.stateSize)

    /** The outputs that the host reads, by name. A graph may have more, in any order. */
    val outputs: Map<String, FloatBuffer> = mapOf(
        Graph.SCORES to scores,
        Graph.CLIP_SCORES to clipScores,
        Graph.AGO_S to agoS,
        Graph.NEXT_PAST to nextPast,
    )

    private fun bytes(count: Int) = ByteBuffer.allocateDirect(count).order(ByteOrder.nativeOrder())

    private fun floats(count: Int) = bytes(count * Float.SIZE_BYTES).asFloatBuffer()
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

/** Through [Buffer], since the subclasses' own `rewind` is missing on older Android. */
internal fun Buffer.backToStart() {
    rewind()
}
