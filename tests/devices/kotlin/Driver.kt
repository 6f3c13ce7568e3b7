// Drives the Kotlin host for test_hosts.py: each command prints one JSON value.
import dev.gestlet.*
import dev.gestlet.demo.Benchmark
import dev.gestlet.demo.Device
import java.io.File
import java.lang.management.ManagementFactory
import java.nio.ByteBuffer
import java.nio.ByteOrder
import org.json.JSONArray
import org.json.JSONObject

val threads = ManagementFactory.getThreadMXBean() as com.sun.management.ThreadMXBean

fun JSONArray.doubles() = List(length()) { getDouble(it) }

fun JSONArray.objects() = List(length()) { getJSONObject(it) }

fun clock(case: JSONObject): Any {
    val clock = Clock(case.getDouble("interval_s"))
    return case.getJSONArray("times_s").doubles().map { runCatching { JSONArray(listOf(clock.advance(it), clock.fresh)) }.getOrElse { error -> error.message } }
}

fun trigger(case: JSONObject): Any {
    val rows = case.getJSONArray("scores")
    val trigger = Trigger(TriggerSettings.from(case.getJSONObject("settings")).atSensitivity(case.getDouble("sensitivity")), rows.getJSONArray(0).length())
    return List(rows.length()) { trigger.update(rows.getJSONArray(it).doubles().map(Double::toFloat).toFloatArray(), it / 10.0) }
}

fun resize(case: JSONObject): Any {
    val format = PixelFormat.valueOf(case.getString("format").replace("yuv", "yuv_video_range").uppercase())
    val (width, height, stride, rotation) = listOf("width", "height", "row_stride", "rotation").map(case::getInt)
    val pixels = ByteArray(height * stride * 2) { ((it * case.getInt("multiplier") + case.getInt("offset")) % case.getInt("modulus")).toByte() }
    val resizer = Resizer(case.getInt("size"), format, case.getBoolean("mirrored"), case.optBoolean("colour"))
    resizer.resize(ByteBuffer.wrap(pixels), width, height, stride, format.bytes, rotation)
    val (u, v) = List(2) { ByteBuffer.wrap(pixels, height * stride + it, height * stride - 1).slice() }
    if (case.optBoolean("colour") && format == PixelFormat.YUV_VIDEO_RANGE) resizer.tint(Chroma(u, v, stride, 2), width, height, rotation)
    return resizer.square.map { it.toInt() and 0xFF }
}

/** Plays the frames or skeletons in a file, and returns the events and the last scores. */
fun play(job: JSONObject): JSONObject {
    val data = ByteBuffer.wrap(File(job.getString("data")).readBytes()).order(ByteOrder.LITTLE_ENDIAN)
    val times = job.getJSONArray("times_s").doubles()
    val size = data.capacity() / times.size
    return Recognizer.load(File(job.getString("bundle")), Options(mirrored = job.getBoolean("mirrored"))).use { recognizer ->
        val results = times.mapIndexed { index, timeS ->
            val item = ByteBuffer.wrap(data.array(), index * size, size).slice().order(ByteOrder.LITTLE_ENDIAN)
            val result = if (job.has("width")) {
                val (width, height, stride) = listOf("width", "height", "row_stride").map(job::getInt)
                val (u, v) = List(2) { item.duplicate().apply { position(minOf(height * stride + it, size)) }.slice() }
                recognizer.push(item, width, height, timeS, stride, 1, job.getInt("rotation"), Chroma(u, v, stride, 2))
            } else {
                recognizer.pushKeypoints(FloatArray(size / 4).also { item.asFloatBuffer().get(it) }, timeS)
            }
            result.event?.run { JSONArray(listOf(label, timeS, startS, endS)) } to JSONArray(result.scores.map(Float::toDouble))
        }
        JSONObject().put("events", JSONArray(results.mapNotNull { it.first })).put("scores", JSONArray(results.map { it.second }))
    }
}

/** One right hand and an upper body, as the MediaPipe adapter would hand them over. */
fun landmarks(folder: String) = Landmarks(Bundle(File(folder))).run {
    begin(640, 480)
    val first = claimHand(isRight = true)
    for (at in 0 until 21) setHandPoint(first + at, at / 100f, 0.5f, 0.1f)
    for (at in 0 until 33) setBodyPoint(at, at / 100f, 0.25f, 0f, if (at < 23) 0.9f else 0.1f)
    JSONArray(finish().map { if (it.isNaN()) JSONObject.NULL else it.toDouble() })
}

/** Bytes allocated by the host's own code in 100 frames, with an engine that does nothing. */
fun allocation(folder: String): Long {
    val idle = object : Backend {
        override val name = "idle"

        override fun open(bundle: Bundle, tensors: Tensors) = object : Engine {
            override fun run() = Unit

            override fun close() = Unit
        }
    }
    val recognizer = Recognizer.load(File(folder), Options(backend = idle))
    val frame = ByteBuffer.allocateDirect(64 * 48)
    val points = FloatArray(3 * recognizer.bundle.joints.size)
    var before = 0L
    for (index in 0 until 130) {
        if (index == 30) before = threads.currentThreadAllocatedBytes
        if (recognizer.bundle.isVideo) recognizer.push(frame, 64, 48, index / 30.0) else recognizer.pushKeypoints(points, index / 30.0)
    }
    return threads.currentThreadAllocatedBytes - before
}

object ThisMachine : Device {
    override val facts get() = JSONObject().put("board", "a JVM, not a phone").put("os", System.getProperty("os.name"))

    override fun threadCpuS() = threads.currentThreadCpuTime / 1e9

    override fun temperatureC() = null

    override fun throttling() = null
}

fun main(arguments: Array<String>) {
    val (command, path) = arguments
    val answer = try {
        when (command) {
            "play" -> play(JSONObject(File(path).readText()))
            "landmarks" -> landmarks(path)
            "allocation" -> allocation(path)
            "benchmark" -> Benchmark(Bundle(File(path)), ThisMachine).run(listOf(Onnx), arguments[2].toDouble(), arguments[3].toDouble())
            else -> {
                val run = mapOf("clock" to ::clock, "trigger" to ::trigger, "resize" to ::resize).getValue(command)
                JSONArray(JSONArray(File(path).readText()).objects().map { JSONArray(run(it) as List<*>) })
            }
        }
    } catch (error: GestletException) {
        JSONObject().put("error", error.message)
    }
    println(answer)
}
