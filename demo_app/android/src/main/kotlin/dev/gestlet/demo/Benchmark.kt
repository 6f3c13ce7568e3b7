package dev.gestlet.demo

import dev.gestlet.Backend
import dev.gestlet.Bundle
import dev.gestlet.GestletException
import dev.gestlet.Options
import dev.gestlet.PixelFormat
import dev.gestlet.Recognizer
import dev.gestlet.Resizer
import dev.gestlet.Stepper
import java.io.File
import java.nio.ByteBuffer
import java.nio.ByteOrder
import kotlin.math.abs
import kotlin.math.sin
import org.json.JSONObject

/** What a benchmark needs to know of its device. */
interface Device {
    val facts: JSONObject

    fun threadCpuS(): Double

    fun temperatureC(): Double?

    /** What holds the CPU back now, or null if the device does not say. */
    fun throttling(): List<String>?
}

/** Measures a bundle, and gives the JSON of `gestlet benchmark --json`. It uses no Android class. */
class Benchmark(private val bundle: Bundle, private val device: Device) {
    private val frames = List(30) { index ->
        val left = (290 + 220 * sin(index / 15.0 * Math.PI)).toInt()
        val bytes = ByteArray(WIDTH * HEIGHT) { (if (it / WIDTH > 180 && it % WIDTH - left in 0..59) 200 else 40 + it % 61).toByte() }
        ByteBuffer.allocateDirect(bytes.size).put(bytes)
    }
    private val skeletons = List(30) { index -> FloatArray(3 * bundle.joints.size) { sin(it * 2f) + 0.1f * sin(index / 5f + it) } }

    fun run(backends: List<Backend>, seconds: Double, sustainS: Double): JSONObject {
        val formats = JSONObject()
        val skipped = JSONObject()
        val usable = backends.filter { backend ->
            try {
                formats.put(backend.name, measure(backend, maxOf((seconds * RATE).toInt(), 60)))
            } catch (error: GestletException) {
                skipped.put(backend.name, error.message)
            }
            formats.has(backend.name)
        }
        if (usable.isEmpty()) throw GestletException("No format of the bundle runs here: $skipped")
        return device.facts.put("device", "android").put("model", bundle.model).put("formats", formats).put("skipped", skipped)
            .put("input", if (bundle.isVideo) "made-up 640x480 luma at 30 fps" else "made-up keypoints at 30 fps")
            .put("sustained", if (sustainS > 0) sustain(usable[0], sustainS) else JSONObject.NULL)
    }

    private fun Recognizer.push(index: Int) =
        if (bundle.isVideo) push(frames[index % 30], WIDTH, HEIGHT, index / RATE) else pushKeypoints(skeletons[index % 30], index / RATE)

    private fun measure(backend: Backend, count: Int): JSONObject {
        val beganS = nowS()
        val figures = JSONObject()
        val stages = JSONObject()
        Recognizer(bundle, Options(backend, PixelFormat.GRAY)).use { recognizer ->
            val first = (bundle.frames * bundle.intervalS * RATE).toInt() + 1
            repeat(first) { recognizer.push(it) }
            figures.put("startup_s", nowS() - beganS)
            repeat(WARM_UP) { recognizer.push(first + it) }
            val cpuS = device.threadCpuS()
            stages.put("push", timed(count) { recognizer.push(first + WARM_UP + it) })
            val share = (device.threadCpuS() - cpuS) * RATE / count
            figures.put("cpu_share", share).put("cpu_ms_per_s", share * 1e3)
        }
        val resizer = Resizer(bundle.size, PixelFormat.GRAY, false, bundle.colour)
        if (bundle.isVideo) stages.put("resize", timed(count / 2) { resizer.resize(frames[it % 30], WIDTH, HEIGHT, WIDTH, 1, 0) })
        Stepper(bundle, backend).use { stepper ->
            val ticks = checkTicks()
            ticks.forEach(stepper::tick)
            figures.put("checks_passed", checkError(stepper, backend) <= 0.03)
            stages.put("model", timed(count / 4) { while (!stepper.tick(ticks[it % ticks.size])) continue })
        }
        val peakKb = File("/proc/self/status").readLines().first { it.startsWith("VmHWM") }.filter(Char::isDigit).toLong()
        return figures.put("precision", bundle.format(backend.name).getString("precision")).put("stages", stages)
            .put("size_bytes", bundle.modelFile(backend.name).size).put("memory_mb", peakKb * 1024 / 1e6)
    }

    private fun checkTicks(): List<ByteArray> {
        val checks = JSONObject(String(bundle.read("checks.json")))
        val (count, rows, columns) = List(3) { checks.getJSONArray("shape").getInt(it) }
        val input = checks.getJSONArray("input")
        return List(count) { tick ->
            val buffer = ByteBuffer.allocate(rows * columns * (if (bundle.isVideo) 1 else 4)).order(ByteOrder.nativeOrder())
            for (at in tick * rows * columns until (tick + 1) * rows * columns) {
                if (bundle.isVideo) buffer.put(input.getInt(at).toByte()) else buffer.putFloat(input.getDouble(at).toFloat())
            }
            if (!bundle.isVideo) return@List buffer.array()
            Resizer(bundle.size, PixelFormat.GRAY, false, bundle.colour).apply { resize(buffer, columns, rows, columns, 1, 0) }.square
        }
    }

    private fun checkError(stepper: Stepper, backend: Backend): Double {
        val expected = JSONObject(String(bundle.read("checks.json"))).getJSONObject("expected").getJSONObject(backend.name)
        return mapOf("scores" to stepper.tensors.scores, "clip_scores" to stepper.tensors.clipScores).maxOf { (name, got) ->
            bundle.labels.indices.maxOf { abs(got[it] - expected.getJSONArray(name).getDouble(it)) }
        }
    }

    private fun sustain(backend: Backend, seconds: Double): JSONObject = Recognizer(bundle, Options(backend, PixelFormat.GRAY)).use { recognizer ->
        val temperatures = mutableListOf(device.temperatureC())
        var throttling = device.throttling()
        var late = 0
        var cpuS = 0.0
        val beganS = nowS()
        for (index in 0 until (seconds * RATE).toInt()) {
            val waitS = beganS + index / RATE - nowS()
            if (waitS < -1 / RATE) late++ else Thread.sleep(maxOf(waitS * 1e3, 0.0).toLong())
            cpuS -= device.threadCpuS()
            recognizer.push(index)
            cpuS += device.threadCpuS()
            if (index % 60 == 30) {
                temperatures += device.temperatureC()
                throttling = throttling?.union(device.throttling().orEmpty())?.toList()
            }
        }
        JSONObject().put("seconds", seconds).put("cpu_share", cpuS / seconds).put("late_frames", late)
            .put("temperature_start_c", temperatures[0] ?: JSONObject.NULL)
            .put("temperature_max_c", temperatures.filterNotNull().maxOrNull() ?: JSONObject.NULL)
            .put("throttling", throttling?.let { org.json.JSONArray(it) } ?: JSONObject.NULL)
    }

    private inline fun timed(count: Int, work: (Int) -> Unit): JSONObject {
        val times = DoubleArray(count) { index -> nowS().let { work(index); (nowS() - it) * 1e3 } }.apply { sort() }
        return JSONObject().put("median_ms", times[count / 2]).put("p95_ms", times[count * 95 / 100])
            .put("p99_ms", times[count * 99 / 100]).put("calls", count)
    }

    private fun nowS() = System.nanoTime() / 1e9

    private companion object {
        const val WIDTH = 640
        const val HEIGHT = 480
        const val RATE = 30.0
        const val WARM_UP = 900 // frames, for the just-in-time compiler
    }
}
