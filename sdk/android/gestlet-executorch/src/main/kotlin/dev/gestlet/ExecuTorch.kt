package dev.gestlet

import java.io.File
import java.nio.Buffer
import org.pytorch.executorch.EValue
import org.pytorch.executorch.Module
import org.pytorch.executorch.Tensor as TorchTensor

/** ExecuTorch with XNNPACK. It loads only from a path, so each graph is copied into [cacheDir]. */
class ExecuTorch(private val cacheDir: File) : Backend {
    override val name = "executorch"

    override fun open(file: GraphFile): Graph {
        val copy = File.createTempFile("gestlet", ".pte", cacheDir)
        copy.writeBytes(file.content)
        val module = try {
            Module.load(copy.path, Module.LOAD_MODE_FILE, THREADS).apply { loadMethod("forward") }
        } catch (error: RuntimeException) {
            throw GestletException(
                "This ExecuTorch cannot load ${file.name}, written by ${file.madeWith}. Use the same release.",
                error,
            )
        } catch (error: LinkageError) {
            throw GestletException("ExecuTorch has no library for this phone's processor. Use ONNX Runtime.", error)
        } finally {
            copy.delete()
        }
        return object : Graph {
            override fun bind(inputs: List<Tensor>, outputs: List<Tensor>) = engine(module, file, inputs, outputs)

            override fun close() = module.destroy()
        }
    }

    private fun engine(module: Module, file: GraphFile, inputs: List<Tensor>, outputs: List<Tensor>): Engine {
        val values = inputs.map { EValue.from(shared(it)) }.toTypedArray()
        // The file holds no names, so its description says where each output comes.
        val positions = outputs.map { file.outputs.indexOf(it.name) }.toIntArray()
        return object : Engine {
            override fun run() {
                val results = module.forward(*values)
                for (index in outputs.indices) {
                    // As a Buffer, since FloatBuffer's own `rewind` is missing on older Android.
                    (outputs[index].floats.put(results[positions[index]].toTensor().dataAsFloatArray) as Buffer).rewind()
                }
            }

            override fun close() = Unit
        }
    }

    private fun shared(tensor: Tensor): TorchTensor = if (tensor.holdsBytes) {
        TorchTensor.fromBlobUnsigned(tensor.bytes, tensor.shape)
    } else {
        TorchTensor.fromBlob(tensor.floats, tensor.shape)
    }

    private companion object {
        /** With more threads a step this small only spins. */
        const val THREADS = 1
    }
}
