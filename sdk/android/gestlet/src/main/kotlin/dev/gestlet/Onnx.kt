package dev.gestlet

import ai.onnxruntime.OnnxJavaType
import ai.onnxruntime.OnnxTensor
import ai.onnxruntime.OrtEnvironment
import ai.onnxruntime.OrtException
import ai.onnxruntime.OrtSession
import android.system.Os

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

    override fun open(file: GraphFile): Graph = explainingErrors(file) {
        val environment = environment // before the options, which would start the library too
        val options = OrtSession.SessionOptions().apply {
            setIntraOpNumThreads(1)
            addConfigEntry("session.intra_op.allow_spinning", "0")
        }
        val session = environment.createSession(file.content, options)
        object : Graph {
            override fun bind(inputs: List<Tensor>, outputs: List<Tensor>) = engine(session, file, inputs, outputs)

            override fun close() {
                session.close()
                options.close()
            }
        }
    }

    private fun engine(session: OrtSession, file: GraphFile, inputs: List<Tensor>, outputs: List<Tensor>): Engine {
        val given = inputs.associate { it.name to shared(it) }
        val filled = outputs.associate { it.name to shared(it) }
        return object : Engine {
            override fun run() = explainingErrors(file) { session.run(given, filled).close() }

            override fun close() = (given.values + filled.values).forEach(OnnxTensor::close)
        }
    }

    /** It shares its memory with [tensor], so a run copies nothing. */
    private fun shared(tensor: Tensor): OnnxTensor {
        val type = if (tensor.holdsBytes) OnnxJavaType.UINT8 else OnnxJavaType.FLOAT
        return OnnxTensor.createTensor(environment, tensor.bytes, tensor.shape, type)
    }

    private inline fun <T> explainingErrors(file: GraphFile, work: () -> T): T = try {
        work()
    } catch (error: OrtException) {
        throw GestletException(
            "ONNX Runtime $version cannot run ${file.name}, written by ${file.madeWith}: ${error.message}",
            error,
        )
    }
}
