package dev.gestlet

import java.nio.ByteBuffer
import java.nio.ByteOrder
import kotlin.math.abs
import org.json.JSONObject

/** A bundle's check vectors: a synthetic input, and what each format answered to it at export. */
class Checks(private val bundle: Bundle) {
    private val json = JSONObject(String(bundle.read("checks.json")))
    private val shape = json.getJSONArray("shape")
    private val tickCount = shape.getInt(0)
    private val rows = shape.getInt(1)
    private val columns = shape.getInt(2)

    /** Whether [backend] gives the same answer on this device. */
    fun pass(backend: Backend): Boolean = Stepper(bundle, backend).use { stepper ->
        val input = json.getJSONArray("input").items { getDouble(it) }
        for (values in input.chunked(input.size / tickCount)) {
            stepper.add(if (bundle.isVideo) resizedFrame(values) else skeleton(values))
        }
        val expected = json.getJSONObject("expected").getJSONObject(backend.name)
        mapOf("scores" to stepper.scores, "clip_scores" to stepper.clipScores).all { (name, got) ->
            val wanted = expected.getJSONArray(name)
            bundle.labels.indices.all { abs(got[it] - wanted.getDouble(it)) <= TOLERANCE }
        }
    }

    /** The check goes through the resize too. */
    private fun resizedFrame(values: List<Double>): ByteArray {
        val grey = ByteBuffer.wrap(ByteArray(values.size) { values[it].toInt().toByte() })
        val picture = Picture(PixelFormat.GRAY).apply { set(grey, columns, rows, columns, 1, 0, null) }
        val resizer = Resizer(bundle.size, bundle.colour)
        resizer.resize(picture)
        return resizer.square
    }

    private fun skeleton(values: List<Double>): ByteArray {
        val tick = ByteBuffer.allocate(values.size * Float.SIZE_BYTES).order(ByteOrder.nativeOrder())
        values.forEach { tick.putFloat(it.toFloat()) }
        return tick.array()
    }

    private companion object {
        /** The most that a probability may differ between machines. */
        const val TOLERANCE = 0.03
    }
}
