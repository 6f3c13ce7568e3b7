// Answers the cases of tests/conformance.
import dev.gestlet.*
import dev.gestlet.tracking.*
import java.io.File
import java.nio.ByteBuffer
import org.json.JSONArray
import org.json.JSONObject

fun JSONArray.doubles() = List(length()) { getDouble(it) }

fun JSONArray.floats() = doubles().map(Double::toFloat).toFloatArray()

fun JSONArray.objects() = List(length()) { getJSONObject(it) }

fun JSONArray.crop() = doubles().let { (x, y, acrossX, acrossY) -> Crop().set(x, y, acrossX, acrossY) }

fun JSONObject.region() = optJSONArray("region")?.doubles()?.let { (left, top, right, bottom) -> Region(left, top, right, bottom) }

fun eachCase(path: String, answer: (JSONObject) -> List<*>) =
    JSONArray(JSONArray(File(path).readText()).objects().map { JSONArray(answer(it)) })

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
        JSONArray(listOf(trigger.update(rows.getJSONArray(step).floats(), step / 10.0), trigger.held, trigger.released))
    }
}

/** In NV12, pairs of Cb and Cr follow the luma. A grey frame ends there. */
fun nv12Chroma(frame: ByteBuffer, height: Int, rowStride: Int): Chroma? {
    fun from(start: Int) = frame.slice(start, frame.limit() - start)
    val lumaBytes = height * rowStride
    return if (frame.limit() > lumaBytes) Chroma(from(lumaBytes), from(lumaBytes + 1), rowStride, pixelStride = 2) else null
}

/** [rowStride] is in bytes. */
fun patterned(case: JSONObject, format: PixelFormat, rowStride: Int): Picture {
    val height = case.getInt("height")
    val bytes = ByteArray(2 * height * rowStride) { at ->
        ((at * case.getInt("multiplier") + case.getInt("offset")) % case.getInt("modulus")).toByte()
    }
    val frame = ByteBuffer.wrap(bytes)
    return Picture(format, case.getBoolean("mirrored"), case.region()).apply {
        val chroma = nv12Chroma(frame, height, rowStride)
        set(frame, case.getInt("width"), height, rowStride, format.bytes, case.getInt("rotation"), chroma)
    }
}

fun formatOf(name: String) = if (name in listOf("yuv", "nv12")) PixelFormat.YUV_VIDEO_RANGE else PixelFormat.valueOf(name.uppercase())

fun resize(case: JSONObject): List<Int> {
    val resizer = Resizer(case.getInt("size"), case.optBoolean("colour"))
    resizer.resize(patterned(case, formatOf(case.getString("format")), case.getInt("row_stride")))
    return resizer.square.map { it.toInt() and 0xFF }
}

fun crops(case: JSONObject): List<Int> {
    val size = case.getInt("size")
    val format = formatOf(case.getString("format"))
    val pixels = ByteArray(3 * size * size)
    Sampler(size).rgb(patterned(case, format, case.getInt("row_stride") * format.bytes), case.getJSONArray("crop").crop(), pixels)
    return pixels.map { it.toInt() and 0xFF }
}

/** Gives the recorded answers, and notes the calls. */
class RecordedGraphs : Graphs {
    var answers = listOf<JSONObject>().iterator()
    var calls = JSONArray()

    private fun answer(graph: String, crop: Crop): JSONObject {
        calls.put(JSONArray(listOf(graph, crop.x, crop.y, crop.acrossX, crop.acrossY)))
        return answers.next().getJSONObject("answer")
    }

    override fun detect(picture: Picture, window: Crop): Detections {
        val answer = answer("detector", window)
        val scores = answer.getJSONArray("scores").floats()
        return Detections(scores.size).also { found ->
            scores.copyInto(found.scores)
            for (at in scores.indices) found.crops[at].set(answer.getJSONArray("crops").getJSONArray(at).crop())
        }
    }

    override fun read(picture: Picture, crop: Crop) = Reading(21, 2).apply {
        val answer = answer("landmarks", crop)
        answer.getJSONArray("scores").floats().copyInto(scores)
        nextCrop.set(answer.getJSONArray("next_crop").getJSONArray(0).crop())
        for (at in points.indices) points[at] = listOf(nextCrop.x, nextCrop.y, 0.0)[at % 3].toFloat()
    }
}

/** At each frame: the calls, each slot's place, and its side. */
fun slots(case: JSONObject): List<JSONArray> {
    val graphs = RecordedGraphs()
    val follower = HandFollower(graphs, case.getInt("hands"))
    val width = case.getInt("width")
    val height = case.getInt("height")
    return case.getJSONArray("frames").objects().map { frame ->
        val boxes = frame.getJSONArray("boxes").let { all -> List(all.length()) { all.getJSONArray(it).doubles() } }
        val grey = ByteArray(width * height) { at ->
            val isBright = boxes.any { (left, top, right, bottom) -> at % width >= left && at % width < right && at / width >= top && at / width < bottom }
            (if (isBright) 200 else 60).toByte()
        }
        graphs.answers = frame.getJSONArray("calls").objects().iterator()
        graphs.calls = JSONArray()
        val picture = Picture(PixelFormat.GRAY).apply { set(ByteBuffer.wrap(grey), width, height, width, 1, 0, null) }
        follower.follow(picture, frame.getDouble("time_s"))
        val places = List(follower.count) { slot -> follower.points(slot)?.let { JSONArray(it.take(2)) } ?: JSONObject.NULL }
        JSONArray(listOf(graphs.calls, JSONArray(places), JSONArray(List(follower.count, follower::isRight))))
    }
}

fun pointer(case: JSONObject): List<JSONArray> {
    val steady = SteadyHand()
    return case.getJSONArray("frames").objects().map { frame ->
        val points = frame.getJSONArray("points").floats()
        val hand = steady.update(points, true, case.getInt("width"), case.getInt("height"), frame.getDouble("time_s"))
        JSONArray(listOf(hand.pointerX, hand.pointerY, hand.pinch))
    }
}
