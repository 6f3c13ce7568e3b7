// The few classes of ExecuTorch's Android library that the host calls. The library itself runs only on Android.
// These run an ONNX file, and as ExecuTorch does, return its outputs in the graph's order without their names.
package org.pytorch.executorch

import ai.onnxruntime.OnnxJavaType
import ai.onnxruntime.OnnxTensor
import ai.onnxruntime.OrtEnvironment
import java.nio.ByteBuffer
import java.nio.FloatBuffer

private val environment = OrtEnvironment.getEnvironment()

class Tensor(val onnx: OnnxTensor) {
    val dataAsFloatArray: FloatArray
        get() = onnx.floatBuffer.let { buffer -> FloatArray(buffer.remaining()) { buffer[it] } }

    companion object {
        fun fromBlob(data: FloatBuffer, shape: LongArray) = Tensor(OnnxTensor.createTensor(environment, data, shape))

        fun fromBlobUnsigned(data: ByteBuffer, shape: LongArray) =
            Tensor(OnnxTensor.createTensor(environment, data, shape, OnnxJavaType.UINT8))
    }
}

class EValue(private val tensor: Tensor) {
    fun toTensor() = tensor

    companion object {
        fun from(tensor: Tensor) = EValue(tensor)
    }
}

class Module(path: String) {
    private val session = environment.createSession(path)

    fun loadMethod(name: String) = require(name == "forward")

    fun forward(vararg inputs: EValue): Array<EValue> {
        val results = session.run(session.inputNames.zip(inputs.map { it.toTensor().onnx }).toMap())
        return Array(results.size()) { EValue(Tensor(results[it] as OnnxTensor)) }
    }

    fun destroy() = session.close()

    companion object {
        const val LOAD_MODE_FILE = 0

        fun load(path: String, mode: Int, threads: Int) = Module(path)
    }
}
