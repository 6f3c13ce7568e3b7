package dev.gestlet

import java.io.File
import org.pytorch.executorch.EValue
import org.pytorch.executorch.Module
import org.pytorch.executorch.Tensor

/** ExecuTorch with XNNPACK. It loads only from a path, so the checked model is copied into [cacheDir]. */
class ExecuTorch(private val cacheDir: File) : Backend {
    override val name = "executorch"

    override fun open(bundle: Bundle, tensors: Tensors): Engine {
        val model = bundle.modelFile(name)
        val file = File.createTempFile("gestlet", ".pte", cacheDir)
        val module = try {
            file.writeBytes(model)
            Module.load(file.path, Module.LOAD_MODE_FILE, 1).apply { loadMethod("forward") }
        } catch (error: RuntimeException) {
            file.delete()
            val madeWith = bundle.format(name).optString("made_with")
            throw GestletException("This ExecuTorch cannot load ${bundle.name}, written by $madeWith. Use the same release.", error)
        }
        val step =
            if (bundle.isVideo) Tensor.fromBlobUnsigned(tensors.step, bundle.stepShape) else Tensor.fromBlob(tensors.step.asFloatBuffer(), bundle.stepShape)
        val stepValue = EValue.from(step)
        val pastValue = EValue.from(Tensor.fromBlob(tensors.past, longArrayOf(1, bundle.stateSize.toLong())))
        return object : Engine {
            override fun run() {
                val results = module.forward(stepValue, pastValue)
                for (index in tensors.outputs.indices) {
                    (tensors.outputs[index].put(results[index].toTensor().dataAsFloatArray) as java.nio.Buffer).rewind()
                }
            }

            override fun close() {
                module.destroy()
                file.delete()
            }
        }
    }
}
