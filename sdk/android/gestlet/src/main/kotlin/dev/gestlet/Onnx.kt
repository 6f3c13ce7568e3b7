package dev.gestlet

import ai.onnxruntime.OnnxJavaType
import ai.onnxruntime.OnnxTensor
import ai.onnxruntime.OrtEnvironment
import ai.onnxruntime.OrtException
import ai.onnxruntime.OrtSession
import android.system.Os
import java.nio.FloatBuffer

/** ONNX Runtime, on the caller's thread, with its telemetry off. */
object Onnx : Backend {
    override val name = "onnx"

    private val environment by lazy {
        // Only this variable, set before the library starts, stops all of its reports.
        if (System.getProperty("java.vm.name") == "Dalvik") Os.setenv("ORT_DISABLE_TELEMETRY", "1", true)
        OrtEnvironment.getEnvironment().apply { setTelemetry(false) }
    }

    val version: String get() = environment.version

    override fun open(bundle: Bundle, tensors: Tensors): Engine = explained(bundle) {
        val model = bundle.modelFile(name)
        val environment = environment
        val options = OrtSession.SessionOptions().apply {
            setIntraOpNumThreads(1)
            addConfigEntry("session.intra_op.allow_spinning", "0")
        }
        val session = environment.createSession(model, options)
        fun row(buffer: FloatBuffer) = OnnxTensor.createTensor(environment, buffer, longArrayOf(1, buffer.capacity().toLong()))
        val type = if (bundle.isVideo) OnnxJavaType.UINT8 else OnnxJavaType.FLOAT
        val inputs = mapOf("step" to OnnxTensor.createTensor(environment, tensors.step, bundle.stepShape, type), "past" to row(tensors.past))
        val outputs = listOf("scores", "clip_scores", "ago_s", "next_past").zip(tensors.outputs.map(::row)).toMap()
        object : Engine {
            override fun run() = explained(bundle) { session.run(inputs, outputs).close() }

            override fun close() = (inputs.values + outputs.values + session + options).forEach(AutoCloseable::close)
        }
    }

    private inline fun <T> explained(bundle: Bundle, work: () -> T): T = try {
        work()
    } catch (error: OrtException) {
        val madeWith = bundle.format(name).optString("made_with")
        throw GestletException("ONNX Runtime $version cannot run ${bundle.name}, written by $madeWith: ${error.message}", error)
    }
}
