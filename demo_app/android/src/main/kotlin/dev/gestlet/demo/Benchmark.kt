package dev.gestlet.demo

import dev.gestlet.Backend
import dev.gestlet.Bundle
import dev.gestlet.Checks
import dev.gestlet.GestletException
import dev.gestlet.Options
import dev.gestlet.PixelFormat
import dev.gestlet.Recognizer
import dev.gestlet.StageListener
import dev.gestlet.demo.Footage.Companion.FPS
import java.io.File
import org.json.JSONArray
import org.json.JSONObject

/** What a benchmark needs to know of its device. */
interface Device {
    val facts: JSONObject

    fun threadCpuS(): Double

    fun temperatureC(): Double?

    /** What holds the CPU back now, or null if the device does not say. */
    fun throttling(): List<String>?
}

/** Times a [Recognizer], and gives the JSON of `gestlet benchmark --json`. It uses no Android class. */
class Benchmark(private val bundle: Bundle, private val device: Device) {
    private val footage = Footage(bundle)

    /** How many frames fill the model's first step. */
    private val framesPerStep = (bundle.frames * bundle.intervalS * FPS).toInt() + 1

    fun run(backends: List<Backend>, seconds: Double, sustainS: Double): JSONObject {
        val frameCount = maxOf((seconds * FPS).toInt(), MIN_FRAMES, 2 * framesPerStep)
        val formats = JSONObject()
        val skipped = JSONObject()
        for (backend in backends) {
            try {
                formats.put(backend.name, measure(backend, frameCount))
            } catch (error: GestletException) {
                skipped.put(backend.name, error.message)
            } catch (error: LinkageError) { // as where a runtime has no library for a 32-bit phone
                skipped.put(backend.name, error.toString())
            }
        }
        val firstUsable = backends.firstOrNull { formats.has(it.name) }
            ?: throw GestletException("No format of the bundle runs here: $skipped")
        return device.facts
            .put("device", "android")
            .put("model", bundle.model)
            .put("input", footage.name)
            .put("formats", formats)
            .put("skipped", skipped)
            .put("sustained", if (sustainS > 0) sustain(firstUsable, sustainS) else JSONObject.NULL)
    }

    private fun load(backend: Backend) = Recognizer(bundle, Options(backend, PixelFormat.GRAY))

    private fun measure(backend: Backend, frameCount: Int): JSONObject {
        val figures = JSONObject()
        val beganS = nowS()
        load(backend).use { recognizer ->
            repeat(framesPerStep) { footage.push(recognizer, it) }
            figures.put("startup_s", nowS() - beganS)
            repeat(WARM_UP_FRAMES) { footage.push(recognizer, framesPerStep + it) }

            // Once as it is, and once with a stopwatch on each stage, which has a cost of its own.
            val firstFrame = framesPerStep + WARM_UP_FRAMES
            val beganCpuS = device.threadCpuS()
            val pushTimesMs = timePushes(recognizer, firstFrame, frameCount)
            val cpuShare = (device.threadCpuS() - beganCpuS) * FPS / frameCount
            val stages = timeStages(recognizer, firstFrame + frameCount, frameCount)

            figures.put("stages", stages.put("push", percentiles(pushTimesMs.asList())))
            figures.put("cpu_share", cpuShare)
            figures.put("cpu_ms_per_s", cpuShare * 1e3)
        }
        return figures
            .put("memory_mb", peakMemoryMb())
            .put("checks_passed", Checks(bundle).pass(backend))
            .put("precision", bundle.format(backend.name).getString("precision"))
            .put("size_bytes", bundle.modelFile(backend.name).size)
    }

    private fun timePushes(recognizer: Recognizer, firstFrame: Int, frameCount: Int) =
        DoubleArray(frameCount) { index ->
            val beganS = nowS()
            footage.push(recognizer, firstFrame + index)
            (nowS() - beganS) * 1e3
        }

    private fun timeStages(recognizer: Recognizer, firstFrame: Int, frameCount: Int): JSONObject {
        val timesMs = mutableMapOf<String, MutableList<Double>>()
        recognizer.stageListener = StageListener { stage, nanoseconds ->
            timesMs.getOrPut(stage) { mutableListOf() }.add(nanoseconds / 1e6)
        }
        repeat(frameCount) { footage.push(recognizer, firstFrame + it) }
        recognizer.stageListener = null

        val stages = JSONObject()
        for ((stage, times) in timesMs) stages.put(stage, percentiles(times))
        return stages
    }

    /** Pushes at a camera's pace, with cold caches between frames, and watches the temperature. */
    private fun sustain(backend: Backend, seconds: Double): JSONObject {
        val temperaturesC = mutableListOf(device.temperatureC())
        val throttling = device.throttling()?.toMutableSet()
        var lateFrames = 0
        var cpuS = 0.0
        load(backend).use { recognizer ->
            val beganS = nowS()
            repeat((seconds * FPS).toInt()) { index ->
                val waitS = beganS + index * FRAME_S - nowS()
                if (waitS > 0) Thread.sleep((waitS * 1e3).toLong())
                if (waitS < -FRAME_S) lateFrames++

                val beganCpuS = device.threadCpuS()
                footage.push(recognizer, index)
                cpuS += device.threadCpuS() - beganCpuS

                if (index % READING_EVERY_FRAMES == READING_EVERY_FRAMES / 2) {
                    temperaturesC.add(device.temperatureC())
                    throttling?.addAll(device.throttling().orEmpty())
                }
            }
        }
        return JSONObject()
            .put("seconds", seconds)
            .put("cpu_share", cpuS / seconds)
            .put("late_frames", lateFrames)
            .put("temperature_start_c", temperaturesC.first() ?: JSONObject.NULL)
            .put("temperature_max_c", temperaturesC.filterNotNull().maxOrNull() ?: JSONObject.NULL)
            .put("throttling", if (throttling == null) JSONObject.NULL else JSONArray(throttling))
    }

    /** No sample is dropped, however slow. */
    private fun percentiles(timesMs: List<Double>): JSONObject {
        val sorted = timesMs.sorted()
        fun percentile(percent: Int) = sorted[sorted.size * percent / 100]
        return JSONObject()
            .put("median_ms", percentile(50))
            .put("p95_ms", percentile(95))
            .put("p99_ms", percentile(99))
            .put("calls", sorted.size)
    }

    private fun peakMemoryMb(): Double {
        val line = File("/proc/self/status").readLines().first { it.startsWith("VmHWM") }
        val kibibytes = line.filter(Char::isDigit).toLong()
        return kibibytes * 1024 / 1e6
    }

    private fun nowS() = System.nanoTime() / 1e9

    private companion object {
        const val FRAME_S = 1.0 / FPS

        /** Fewer give too few steps for a median. */
        const val MIN_FRAMES = 2 * FPS

        /** For the just-in-time compiler. */
        const val WARM_UP_FRAMES = 900

        /** Temperature changes slowly, and reading it takes time. */
        const val READING_EVERY_FRAMES = 2 * FPS
    }
}
