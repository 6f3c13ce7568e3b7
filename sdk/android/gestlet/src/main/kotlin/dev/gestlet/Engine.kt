package dev.gestlet

import java.nio.Buffer
import java.nio.ByteBuffer
import java.nio.ByteOrder
import java.nio.FloatBuffer

/** A graph's input or output, allocated once. It holds floats, or pixels as bytes. */
class Tensor(val name: String, vararg sizes: Int, val holdsBytes: Boolean = false) {
    val shape = LongArray(sizes.size) { sizes[it].toLong() }
    val count = sizes.reduce(Int::times)
    val bytes: ByteBuffer =
        ByteBuffer.allocateDirect(if (holdsBytes) count else count * Float.SIZE_BYTES).order(ByteOrder.nativeOrder())
    val floats: FloatBuffer = bytes.asFloatBuffer()

    internal operator fun get(index: Int) = floats[index]

    internal operator fun set(index: Int, value: Float) {
        floats.put(index, value)
    }

    internal fun write(values: FloatArray) = floats.put(values).backToStart()

    internal fun read(values: FloatArray) = floats.get(values).backToStart()

    internal fun copyFrom(other: Tensor) {
        bytes.put(other.bytes).backToStart()
        other.bytes.backToStart()
    }

    internal fun clear() {
        for (index in 0 until count) floats.put(index, 0f)
    }
}

/** One graph in one format. [outputs] names all of its outputs in order, which an ExecuTorch file does not. */
class GraphFile(val name: String, val content: ByteArray, val madeWith: String, val outputs: List<String>)

/** A runtime, which opens the graphs of one format. */
interface Backend {
    val name: String

    fun open(file: GraphFile): Graph
}

interface Graph : AutoCloseable {
    /** [inputs] are all of the graph's, in order. [outputs] are any of its outputs. */
    fun bind(inputs: List<Tensor>, outputs: List<Tensor>): Engine
}

/** A graph that is bound to its tensors. */
interface Engine : AutoCloseable {
    /** Reads the inputs, and fills the outputs. */
    fun run()
}

/** Opens a graph that is bound only once, and is closed with its engine. */
internal fun Backend.engine(file: GraphFile, inputs: List<Tensor>, outputs: List<Tensor>): Engine {
    val graph = open(file)
    val engine = graph.bind(inputs, outputs)
    return object : Engine by engine {
        override fun close() {
            engine.close()
            graph.close()
        }
    }
}

/** Through [Buffer], since the subclasses' own `rewind` is missing on older Android. */
internal fun Buffer.backToStart() {
    rewind()
}
