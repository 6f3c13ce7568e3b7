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
        val onAndroid = System.getProperty("java.vm.name") == "Dalvik"
        if (onAndroid) Os.setenv("ORT_DISABLE_TELEMETRY", "1", true)
        OrtEnvironment.getEnvironment().apply { setTelemetry(false) }
    }

    val version: String get() = environment.version

    override fun open(bundle: Bundle, tensors: Tensors): Engine = explainingErrors(bundle) {
        val model = bundle.modelFile(name)
        val environment = environment // before the options, which would start the library too
        val options = OrtSession.SessionOptions().apply {
            setIntraOpNumThreads(1)
            addConfigEntry("session.intra_op.allow_spinning", "0")
        }
        val session = environment.createSession(model, options)

        // These tensors share their memory with the buffers, so a run copies nothing.
        val stepType = if (bundle.isVideo) OnnxJavaType.UINT8 else OnnxJavaType.FLOAT
        val step = OnnxTensor.createTensor(environment, tensors.step, bundle.stepShape, stepType)
        val inputs = mapOf(Graph.STEP to step, Graph.PAST to rowTensor(tensors.past))
        val outputs = tensors.outputs.mapValues { (_, buffer) -> rowTensor(buffer) }

        object : Engine {
            override fun run() = explainingErrors(bundle) { session.run(inputs, outputs).close() }

            override fun close() {
                inputs.values.forEach(OnnxTensor::close)
                outputs.values.forEach(OnnxTensor::close)
                session.close()
                options.close()
            }
        }
    }

    private fun rowTensor(buffer: FloatBuffer): OnnxTensor =
        OnnxTensor.createTensor(environment, buffer, longArrayOf(1, buffer.capacity().toLong()))

    private inline fun <T> explainingErrors(bundle: Bundle, work: () -> T): T = try {
        work()
    } catch (error: OrtException) {
        val madeWith = bundle.format(name).optString("made_with")
        throw GestletException(
            "ONNX Runtime $version cannot run ${bundle.name}, written by $madeWith: ${error.message}",
            error,
        )
    }
}
