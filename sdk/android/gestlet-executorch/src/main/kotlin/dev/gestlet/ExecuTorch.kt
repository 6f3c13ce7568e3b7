package dev.gestlet

import java.io.File
import java.nio.Buffer
import org.pytorch.executorch.EValue
import org.pytorch.executorch.Module
import org.pytorch.executorch.Tensor

/** ExecuTorch with XNNPACK. It loads only from a path, so the model is copied into [cacheDir]. */
class ExecuTorch(private val cacheDir: File) : Backend {
    override val name = "executorch"

    override fun open(bundle: Bundle, tensors: Tensors): Engine {
        val model = bundle.modelFile(name)
        val file = File.createTempFile("gestlet", ".pte", cacheDir)
        file.writeBytes(model)
        val module = load(file, bundle)
        val step = EValue.from(stepTensor(bundle, tensors))
        val past = EValue.from(Tensor.fromBlob(tensors.past, longArrayOf(1, bundle.stateSize.toLong())))

        // The file holds no names, so the manifest says where each output comes.
        val buffers = tensors.outputs.values.toList()
        val positions = tensors.outputs.keys.map(bundle.outputs::indexOf).toIntArray()

        return object : Engine {
            override fun run() {
                val results = module.forward(step, past)
                for (index in buffers.indices) {
                    val values = results[positions[index]].toTensor().dataAsFloatArray
                    // As a Buffer, since FloatBuffer's own `rewind` is missing on older Android.
                    (buffers[index].put(values) as Buffer).rewind()
                }
            }

            override fun close() {
                module.destroy()
                file.delete()
            }
        }
    }

    private fun load(file: File, bundle: Bundle): Module = try {
        Module.load(file.path, Module.LOAD_MODE_FILE, THREADS).apply { loadMethod("forward") }
    } catch (error: RuntimeException) {
        file.delete()
        val madeWith = bundle.format(name).optString("made_with")
        throw GestletException(
            "This ExecuTorch cannot load ${bundle.name}, written by $madeWith. Use the same release.",
            error,
        )
    }

    private fun stepTensor(bundle: Bundle, tensors: Tensors): Tensor =
        if (bundle.isVideo) {
            Tensor.fromBlobUnsigned(tensors.step, bundle.stepShape)
        } else {
            Tensor.fromBlob(tensors.step.asFloatBuffer(), bundle.stepShape)
        }

    private companion object {
        /** With more threads a step this small only spins. */
        const val THREADS = 1
    }
}
