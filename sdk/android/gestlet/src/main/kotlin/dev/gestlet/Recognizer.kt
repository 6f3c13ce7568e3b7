package dev.gestlet

import android.content.res.AssetManager
import android.media.Image
import java.io.File
import java.nio.ByteBuffer
import java.nio.ByteOrder

data class Options(
    val backend: Backend = Onnx,
    val pixelFormat: PixelFormat = PixelFormat.YUV,
    /** Whether the upright frames, or the keypoints, are mirror images of what the model was trained on. */
    val mirrored: Boolean = false,
    /** From 0 (fewer false events) to 1 (fewer misses); 0.5 is as trained. */
    val sensitivity: Double = 0.5,
    /** The gestures that may fire; by default, all. */
    val labels: Set<String>? = null,
)

/** One gesture. Times are on the caller's clock; the start and end are the model's estimates. */
data class Event(val label: String, val score: Float, val timeS: Double, val startS: Double, val endS: Double)

/** The answer to one frame. The recognizer reuses it, so copy what another thread is to read. */
class Result internal constructor(val labels: List<String>) {
    var event: Event? = null
        internal set

    /** The latest probability of each of [labels], `none` first. */
    val scores = FloatArray(labels.size)
}

/** Serves one stream. Calls are synchronous; make them from one thread at a time. */
class Recognizer(val bundle: Bundle, private val options: Options = Options()) : AutoCloseable {
    init {
        val unknown = options.labels.orEmpty() - bundle.labels.toSet()
        if (unknown.isNotEmpty()) throw GestletException("${bundle.name} has no gesture ${unknown.first()}; it has ${bundle.labels.drop(1)}.")
    }

    private val clock = Clock(bundle.intervalS)
    private val trigger = Trigger(bundle.trigger.atSensitivity(options.sensitivity), bundle.labels.size)
    private val resizer = Resizer(bundle.size, options.pixelFormat, options.mirrored, bundle.colour)
    private val needsChroma = bundle.colour && options.pixelFormat.name.startsWith("YUV")
    private val imageChroma = Chroma(ByteBuffer.allocate(0), ByteBuffer.allocate(0), 0, 0)
    private val skeleton = ByteBuffer.allocate(4 * bundle.joints.size * (bundle.axes + 1)).order(ByteOrder.nativeOrder())
    private val order = IntArray(bundle.joints.size) { if (options.mirrored) twin(it) else it }
    private val result = Result(bundle.labels)
    private var stepper: Stepper? = Stepper(bundle, options.backend)
    private var beganS = 0.0

    /** Takes a camera's `YUV_420_888` image, turned upright by [rotation] degrees clockwise. */
    fun push(image: Image, rotation: Int): Result {
        val planes = image.planes
        if (needsChroma) {
            imageChroma.u = planes[1].buffer
            imageChroma.v = planes[2].buffer
            imageChroma.rowStride = planes[1].rowStride
            imageChroma.pixelStride = planes[1].pixelStride
        }
        val luma = planes[0]
        return push(luma.buffer, image.width, image.height, image.timestamp / 1e9, luma.rowStride, luma.pixelStride, rotation, imageChroma)
    }

    /** Takes the next frame: of YUV, its luma plane. The caller may reuse the buffer afterwards. */
    @JvmOverloads
    fun push(
        pixels: ByteBuffer,
        width: Int,
        height: Int,
        timeS: Double,
        rowStride: Int = width * options.pixelFormat.bytes,
        pixelStride: Int = options.pixelFormat.bytes,
        rotation: Int = 0,
        chroma: Chroma? = null,
    ): Result {
        if (!bundle.isVideo) throw GestletException("${bundle.name} reads keypoints, not frames. Use pushKeypoints.")
        resizer.check(pixels, width, height, rowStride, pixelStride, rotation)
        if (needsChroma && chroma?.holds(width, height) != true) {
            throw GestletException("${bundle.name} reads colour. Pass the frame's chroma planes, with their own strides.")
        }
        val filled = advance(timeS)
        if (filled > 0) resizer.resize(pixels, width, height, rowStride, pixelStride, rotation)
        if (filled > 0 && needsChroma) resizer.tint(chroma!!, width, height, rotation)
        return feed(resizer.square, filled, timeS)
    }

    /** Takes 2 or 3 upright coordinates a joint, in the order of `bundle.joints`; NaN where missing, null for nobody. */
    fun pushKeypoints(points: FloatArray?, timeS: Double): Result {
        if (bundle.isVideo) throw GestletException("${bundle.name} reads video, not keypoints. Use push.")
        val axes = bundle.axes
        if (points != null && points.size != axes * order.size && points.size != 3 * order.size) {
            throw GestletException("Got ${points.size} numbers, but the model reads $axes for each of ${bundle.joints}.")
        }
        val filled = advance(timeS)
        val somebody = points != null && points.any { it != 0f }
        for (joint in order.indices) {
            val first = order[joint] * (points?.size ?: 0) / order.size
            var present = somebody
            for (axis in 0 until axes) present = present && points!![first + axis].isFinite()
            for (axis in 0..axes) {
                val value = if (!present) 0f else if (axis == axes) 1f else points!![first + axis]
                skeleton.putFloat(4 * (joint * (axes + 1) + axis), if (axis == 0 && options.mirrored) -value else value)
            }
        }
        return feed(skeleton.array(), filled, timeS)
    }

    /** Forgets the stream so far. */
    fun reset() {
        open()
        clock.reset()
    }

    override fun close() {
        stepper?.close()
        stepper = null
    }

    private fun open() = stepper ?: throw GestletException("This recognizer is closed. Call Recognizer.load for a new one.")

    private fun twin(joint: Int): Int {
        val name = Regex("left|right").replace(bundle.joints[joint]) { if (it.value == "left") "right" else "left" }
        return bundle.joints.indexOf(name).takeIf { it >= 0 } ?: joint
    }

    private fun advance(timeS: Double): Int {
        val stepper = open()
        val filled = clock.advance(timeS)
        if (clock.fresh) {
            stepper.reset()
            trigger.reset()
            result.scores.fill(0f)
            result.scores[0] = 1f
            beganS = timeS
        }
        return filled
    }

    private fun feed(data: ByteArray, filled: Int, timeS: Double): Result {
        val stepper = open()
        result.event = null
        repeat(filled) {
            if (!stepper.tick(data)) return@repeat
            stepper.tensors.scores.get(result.scores).rewound()
            val index = trigger.update(result.scores, timeS)
            if (index == 0 || options.labels?.contains(bundle.labels[index]) == false) return@repeat
            val startS = maxOf(timeS - maxOf(stepper.tensors.agoS[0], 0f), beganS)
            val endS = maxOf(timeS - maxOf(stepper.tensors.agoS[1], 0f), startS)
            result.event = Event(bundle.labels[index], result.scores[index], timeS, startS, endS)
        }
        return result
    }

    companion object {
        /** Opens the bundle that lies at [path] in the app's assets. */
        @JvmStatic
        @JvmOverloads
        fun load(assets: AssetManager, path: String, options: Options = Options()) = Recognizer(Bundle(assets, path), options)

        @JvmStatic
        @JvmOverloads
        fun load(folder: File, options: Options = Options()) = Recognizer(Bundle(folder), options)
    }
}
