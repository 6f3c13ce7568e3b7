// Plays the frames or skeletons in a file, as tests/devices/playing.py describes.
import dev.gestlet.*
import java.io.File
import java.nio.ByteBuffer
import java.nio.ByteOrder
import org.json.JSONArray
import org.json.JSONObject

class Play(private val job: JSONObject) {
    private val timesS = job.getJSONArray("times_s").doubles()
    private val items = File(job.getString("data")).readBytes().let { data ->
        val all = ByteBuffer.allocateDirect(data.size).put(data)
        List(timesS.size) { all.slice(it * (data.size / timesS.size), data.size / timesS.size) }
    }
    private val format = job.optString("format", "yuv").let { if (it == "yuv") PixelFormat.YUV else formatOf(it) }

    private fun load(): Recognizer {
        val name = job.getString("bundle")
        val options = Options(
            backend = if (job.optString("backend") == "executorch") ExecuTorch(File(name).parentFile) else Onnx,
            pixelFormat = format,
            mirrored = job.optBoolean("mirrored"),
            region = job.region(),
            hands = job.optInt("hands"),
            taught = if (job.has("taught")) File(job.getString("taught")) else null,
        )
        return if (name in Bundle.BUILT_IN) Recognizer.load(name, options) else Recognizer.load(File(name), options)
    }

    private fun push(recognizer: Recognizer, index: Int, timeS: Double = timesS[index]): Result {
        val item = items[index]
        if (!job.has("width")) {
            val floats = item.order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer()
            return recognizer.pushKeypoints(FloatArray(floats.capacity()) { floats[it] }, timeS)
        }
        val height = job.getInt("height")
        val rowStride = job.getInt("row_stride")
        val chroma = nv12Chroma(item, height, rowStride)
        return recognizer.push(item, job.getInt("width"), height, timeS, rowStride, format.bytes, job.optInt("rotation"), chroma)
    }

    fun results(): JSONObject = load().use { recognizer ->
        val answer = JSONObject()
        val (events, releases, held, scores, hands) = listOf("events", "releases", "held", "scores", "hands").map { JSONArray().also { list -> answer.put(it, list) } }
        val lessons = JSONArray().also { answer.put("lessons", it) }
        for (index in timesS.indices) {
            val result = push(recognizer, index)
            result.event?.let { events.put(JSONArray(listOf(it.label, it.timeS, it.startS, it.endS))) }
            result.released?.let { releases.put(JSONArray(listOf(it.label, it.timeS, it.startS, it.endS))) }
            held.put(result.held?.label ?: "")
            scores.put(JSONArray(result.scores.toList()))
            hands.put(JSONArray(result.hands.map { JSONArray(listOf(it.side.name.lowercase(), it.pointerX, it.pointerY, it.pinch)) }))
            answer.put("points", JSONArray(result.points?.map { if (it.isNaN()) JSONObject.NULL else it }.orEmpty()))
            for (lesson in job.optJSONArray("lessons")?.objects().orEmpty()) {
                if (lesson.getInt("after") == index) lessons.put(take(recognizer, lesson))
            }
        }
        if (job.has("save")) recognizer.save(File(job.getString("save")))
        answer.put("labels", JSONArray(recognizer.labels))
    }

    private fun take(recognizer: Recognizer, lesson: JSONObject): String = try {
        val label = lesson.getString("label")
        when {
            !lesson.has("seconds") -> "forgotten".also { recognizer.forget(label) }
            recognizer.teach(label, lesson.getDouble("seconds")).held -> "held"
            else -> "moving"
        }
    } catch (error: BadExampleException) {
        listOfNotNull(error.reason.name.lowercase().replace('_', '-'), error.like).joinToString(" ")
    }

    fun classification(): JSONArray = load().use { recognizer ->
        JSONArray(listOf(recognizer.classify { timesS.indices.forEach { this@Play.push(this, it) } }.label))
    }

    /** CPU milliseconds per second of video, in the last of several plays. */
    fun cost(): JSONObject = load().use { recognizer ->
        val answer = JSONObject()
        repeat(job.getInt("plays")) {
            recognizer.reset()
            val beganNs = threads.currentThreadCpuTime
            for (index in timesS.indices) push(recognizer, index)
            answer.put("ms_per_s", (threads.currentThreadCpuTime - beganNs) / 1e6 / (timesS.last() - timesS.first()))
        }
        answer
    }
}
