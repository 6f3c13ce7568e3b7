// Drives the Kotlin host for test_hosts.py: each command prints one JSON value.
import dev.gestlet.*
import dev.gestlet.demo.Benchmark
import dev.gestlet.demo.Device
import java.io.File
import java.lang.management.ManagementFactory
import java.nio.ByteBuffer
import org.json.JSONArray
import org.json.JSONObject

val threads = ManagementFactory.getThreadMXBean() as com.sun.management.ThreadMXBean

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

/** Answers that a hand is in view wherever it looks, and that nothing fires. */
object IdleBackend : Backend, Graph {
    override val name = "onnx"

    override fun open(file: GraphFile) = this

    override fun bind(inputs: List<Tensor>, outputs: List<Tensor>) = object : Engine {
        init {
            val isOfTracker = inputs[0].name == "pixels"
            for (output in outputs.filter { isOfTracker }) {
                for (at in 0 until output.count) output.floats.put(at, if (output.name == "scores") 1f else 20f)
            }
        }

        override fun run() = Unit

        override fun close() = Unit
    }

    override fun close() = Unit
}

/** Bytes allocated by the host's own code in 100 frames after a warm-up, with an engine that does nothing. */
fun allocation(bundle: Bundle, taught: File?): Long {
    val recognizer = Recognizer(bundle, Options(IdleBackend, taught = taught))
    val frame = ByteBuffer.allocateDirect(64 * 48)
    val points = FloatArray(3 * bundle.joints.size) { it.toFloat() }
    val readsFrames = bundle.isVideo || bundle.trackedHands > 0
    var before = 0L
    for (index in 0 until 130) {
        if (index == 30) before = threads.currentThreadAllocatedBytes
        for (at in 0 until frame.capacity() / 2) frame.put(at, (index * 50).toByte())
        val timeS = index / 30.0
        if (readsFrames) recognizer.push(frame, 64, 48, timeS) else recognizer.pushKeypoints(points, timeS)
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
    "crops" -> eachCase(path, ::crops)
    "slots" -> eachCase(path, ::slots)
    "pointer" -> eachCase(path, ::pointer)
    "play" -> Play(JSONObject(File(path).readText())).results()
    "classify" -> Play(JSONObject(File(path).readText())).classification()
    "cost" -> Play(JSONObject(File(path).readText())).cost()
    "landmarks" -> landmarks(Bundle(File(path)))
    "check-files" -> checkFiles(Bundle(File(path)), rest)
    "allocation" -> allocation(Bundle(File(path)), rest.firstOrNull()?.let(::File))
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
