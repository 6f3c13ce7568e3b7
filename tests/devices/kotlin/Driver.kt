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

/** Answers each case in a file of conformance vectors. */
fun eachCase(path: String, answer: (JSONObject) -> List<*>): JSONArray {
    val cases = JSONArray(File(path).readText())
    return JSONArray(List(cases.length()) { JSONArray(answer(cases.getJSONObject(it))) })
}

fun clock(case: JSONObject): List<*> {
    val clock = Clock(case.getDouble("interval_s"))
    return case.getJSONArray("times_s").doubles().map { timeS ->
        try {
            val filled = clock.advance(timeS)
            JSONArray(listOf(filled, clock.startedStream))
        } catch (error: GestletException) {
            error.message
        }
    }
}

/** At each step: the gesture that fires, the one that is held, and the one that is released. */
fun trigger(case: JSONObject): List<JSONArray> {
    val rows = case.getJSONArray("scores")
    val settings = TriggerSettings.from(case.getJSONObject("settings"))
    val classes = rows.getJSONArray(0).length()
    val muted = case.optJSONArray("muted")?.doubles().orEmpty().map(Double::toInt).toSet()
    val trigger = Trigger(settings.atSensitivity(case.getDouble("sensitivity")), classes, muted)
    return List(rows.length()) { step ->
        val scores = rows.getJSONArray(step).doubles().map(Double::toFloat).toFloatArray()
        JSONArray(listOf(trigger.update(scores, step / 10.0), trigger.held, trigger.released))
    }
}

/** In NV12, pairs of Cb and Cr follow the luma. A grey frame ends there, and gets empty planes. */
fun nv12Chroma(frame: ByteArray, height: Int, rowStride: Int): Chroma {
    fun from(start: Int) = ByteBuffer.wrap(frame.copyOfRange(minOf(start, frame.size), frame.size))
    val lumaBytes = height * rowStride
    return Chroma(from(lumaBytes), from(lumaBytes + 1), rowStride, pixelStride = 2)
}

fun resize(case: JSONObject): List<Int> {
    val format = PixelFormat.valueOf(case.getString("format").replace("yuv", "yuv_video_range").uppercase())
    val width = case.getInt("width")
    val height = case.getInt("height")
    val rowStride = case.getInt("row_stride")
    val rotation = case.getInt("rotation")
    val colour = case.optBoolean("colour")
    val frame = ByteArray(2 * height * rowStride) { at ->
        ((at * case.getInt("multiplier") + case.getInt("offset")) % case.getInt("modulus")).toByte()
    }
    val resizer = Resizer(case.getInt("size"), format, case.getBoolean("mirrored"), colour)
    resizer.resize(ByteBuffer.wrap(frame), width, height, rowStride, format.bytes, rotation)
    if (colour && format == PixelFormat.YUV_VIDEO_RANGE) {
        resizer.tint(nv12Chroma(frame, height, rowStride), width, height, rotation)
    }
    return resizer.square.map { it.toInt() and 0xFF }
}

fun pushFrame(recognizer: Recognizer, job: JSONObject, frame: ByteArray, timeS: Double): Result {
    val height = job.getInt("height")
    val rowStride = job.getInt("row_stride")
    return recognizer.push(
        pixels = ByteBuffer.wrap(frame),
        width = job.getInt("width"),
        height = height,
        timeS = timeS,
        rowStride = rowStride,
        rotation = job.getInt("rotation"),
        chroma = nv12Chroma(frame, height, rowStride),
    )
}

fun pushSkeleton(recognizer: Recognizer, bytes: ByteArray, timeS: Double): Result {
    val floats = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer()
    return recognizer.pushKeypoints(FloatArray(floats.capacity()) { floats[it] }, timeS)
}

/** Plays the frames or skeletons in a file, and returns the events and every result's scores. */
fun play(job: JSONObject): JSONObject {
    val data = File(job.getString("data")).readBytes()
    val timesS = job.getJSONArray("times_s").doubles()
    val itemBytes = data.size / timesS.size
    val folder = File(job.getString("bundle"))
    val backend = if (job.optString("backend") == "executorch") ExecuTorch(folder.parentFile) else Onnx
    val events = JSONArray()
    val releases = JSONArray()
    val held = JSONArray()
    val scores = JSONArray()
    Recognizer.load(folder, Options(backend, mirrored = job.getBoolean("mirrored"))).use { recognizer ->
        for ((index, timeS) in timesS.withIndex()) {
            val item = data.copyOfRange(index * itemBytes, (index + 1) * itemBytes)
            val result =
                if (job.has("width")) pushFrame(recognizer, job, item, timeS) else pushSkeleton(recognizer, item, timeS)
            result.event?.let { events.put(JSONArray(listOf(it.label, it.timeS, it.startS, it.endS))) }
            result.released?.let { releases.put(JSONArray(listOf(it.label, it.timeS, it.startS, it.endS))) }
            held.put(result.held?.label ?: "")
            scores.put(JSONArray(result.scores.map(Float::toDouble)))
        }
    }
    return JSONObject().put("events", events).put("releases", releases).put("held", held).put("scores", scores)
}

/** One right hand and an upper body, as the MediaPipe adapter would hand them over. */
fun landmarks(bundle: Bundle): JSONArray {
    val landmarks = Landmarks(bundle)
    landmarks.begin(640, 480)
    val first = landmarks.claimHand(isRight = true)
    for (at in 0 until 21) landmarks.setHandPoint(first + at, at / 100f, 0.5f, 0.1f)
    for (at in 0 until 33) landmarks.setBodyPoint(at, at / 100f, 0.25f, 0f, if (at < 23) 0.9f else 0.1f)
    return JSONArray(landmarks.finish().map { if (it.isNaN()) JSONObject.NULL else it.toDouble() })
}

fun checkFiles(bundle: Bundle, names: List<String>): JSONObject {
    names.forEach(bundle::read)
    return JSONObject().put("checked", names.size)
}

object IdleBackend : Backend {
    override val name = "idle"

    override fun open(bundle: Bundle, tensors: Tensors) = object : Engine {
        override fun run() = Unit

        override fun close() = Unit
    }
}

/** Bytes allocated by the host's own code in 100 frames after a warm-up, with an engine that does nothing. */
fun allocation(bundle: Bundle): Long {
    val recognizer = Recognizer(bundle, Options(IdleBackend))
    val frame = ByteBuffer.allocateDirect(64 * 48)
    val points = FloatArray(3 * bundle.joints.size) { it.toFloat() }
    var before = 0L
    for (index in 0 until 130) {
        if (index == 30) before = threads.currentThreadAllocatedBytes
        val timeS = index / 30.0
        if (bundle.isVideo) recognizer.push(frame, 64, 48, timeS) else recognizer.pushKeypoints(points, timeS)
    }
    return threads.currentThreadAllocatedBytes - before
}

object ThisMachine : Device {
    override val facts get() = JSONObject().put("board", "a JVM, not a phone").put("os", System.getProperty("os.name"))

    override fun threadCpuS() = threads.currentThreadCpuTime / 1e9

    override fun temperatureC() = null

    override fun throttling() = null
}

fun benchmark(bundle: Bundle, seconds: String, sustainS: String) =
    Benchmark(bundle, ThisMachine).run(listOf(Onnx), seconds.toDouble(), sustainS.toDouble())

fun answer(command: String, path: String, rest: List<String>): Any = when (command) {
    "clock" -> eachCase(path, ::clock)
    "trigger" -> eachCase(path, ::trigger)
    "resize" -> eachCase(path, ::resize)
    "play" -> play(JSONObject(File(path).readText()))
    "landmarks" -> landmarks(Bundle(File(path)))
    "check-files" -> checkFiles(Bundle(File(path)), rest)
    "allocation" -> allocation(Bundle(File(path)))
    "benchmark" -> benchmark(Bundle(File(path)), rest[0], rest[1])
    else -> error("There is no command $command.")
}

fun main(arguments: Array<String>) {
    try {
        println(answer(arguments[0], arguments[1], arguments.drop(2)))
    } catch (error: GestletException) {
        println(JSONObject().put("error", error.message))
    }
}
