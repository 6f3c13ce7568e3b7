package dev.gestlet

import android.content.res.AssetManager
import android.media.Image
import java.io.File
import java.nio.ByteBuffer

data class Options(
    val backend: Backend = Onnx,
    val pixelFormat: PixelFormat = PixelFormat.YUV,
    /** Whether the upright frames or keypoints are mirror images of what the model was trained on. */
    val mirrored: Boolean = false,
    /** From 0 (fewer false events) to 1 (fewer misses); 0.5 is as trained. */
    val sensitivity: Double = 0.5,
    /** The gestures that may fire; by default, all. */
    val labels: Set<String>? = null,
)

/** Is told how long each stage of a push took: `clock`, `resize`, `model` or `trigger`. */
fun interface StageListener {
    fun onStage(stage: String, nanoseconds: Long)
}

/** Serves one stream. Calls are synchronous; make them from one thread at a time. */
class Recognizer(val bundle: Bundle, private val options: Options = Options()) : AutoCloseable {
    init {
        val unknown = options.labels.orEmpty() - bundle.labels.toSet()
        if (unknown.isNotEmpty()) {
            throw GestletException(
                "${bundle.name} has no gesture ${unknown.first()}; it has ${bundle.labels.drop(1)}.",
            )
        }
    }

    /** For benchmarks. Without one, nothing is timed. */
    var stageListener: StageListener? = null

    private val muted = bundle.labels.indices.filter { options.labels?.contains(bundle.labels[it]) == false }.toSet()
    private val clock = Clock(bundle.intervalS)
    private val trigger = Trigger(bundle.trigger.atSensitivity(options.sensitivity), bundle.labels.size, muted)
    private val resizer = Resizer(bundle.size, options.pixelFormat, options.mirrored, bundle.colour)
    private val packer = SkeletonPacker(bundle, options.mirrored)
    private val needsChroma = bundle.colour && options.pixelFormat.isYuv
    private val imageChroma = Chroma(ByteBuffer.allocate(0), ByteBuffer.allocate(0), 0, 0)
    private val result = Result(bundle.labels)
    private val stepper = Stepper(bundle, options.backend, dozes = true)
    private var isClosed = false
    private var streamBeganS = 0.0
    private var nowS = 0.0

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
        return push(
            pixels = luma.buffer,
            width = image.width,
            height = image.height,
            timeS = image.timestamp / NANOSECONDS_PER_SECOND,
            rowStride = luma.rowStride,
            pixelStride = luma.pixelStride,
            rotation = rotation,
            chroma = imageChroma,
        )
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
        if (!bundle.isVideo) {
            throw GestletException("${bundle.name} reads keypoints, not frames. Use pushKeypoints.")
        }
        resizer.check(pixels, width, height, rowStride, pixelStride, rotation)
        val usedChroma = if (needsChroma) checkedChroma(chroma, width, height) else null
        val filled = advance(timeS)
        if (filled > 0 && !stepper.canSkip(filled)) {
            timed("resize") {
                resizer.resize(pixels, width, height, rowStride, pixelStride, rotation)
                if (usedChroma != null) resizer.tint(usedChroma, width, height, rotation)
            }
        }
        return feed(resizer.square, filled, timeS)
    }

    /**
     * Takes 2 or 3 upright coordinates a joint, in the order of `bundle.joints`.
     * A missing joint is NaN, and null means that nobody is in view.
     */
    fun pushKeypoints(points: FloatArray?, timeS: Double): Result {
        if (bundle.isVideo) throw GestletException("${bundle.name} reads video, not keypoints. Use push.")
        packer.check(points)
        val filled = advance(timeS)
        if (filled > 0) packer.pack(points)
        return feed(packer.tick, filled, timeS)
    }

    /** Ends any hold now, as when the camera stops, and returns what `Result.released` would have held. */
    fun release(): Event? {
        if (result.held == null) return null
        trigger.release()
        return takeRelease()
    }

    /** Forgets the stream so far, and any hold with it. */
    fun reset() {
        checkOpen()
        clock.reset()
        result.held = null
    }

    override fun close() {
        if (!isClosed) stepper.close()
        isClosed = true
    }

    private fun checkOpen() {
        if (isClosed) {
            throw GestletException("This recognizer is closed. Call Recognizer.load for a new one.")
        }
    }

    private fun checkedChroma(chroma: Chroma?, width: Int, height: Int): Chroma {
        if (chroma == null || !chroma.holds(width, height)) {
            throw GestletException(
                "${bundle.name} reads colour. Pass the frame's chroma planes, with their own strides.",
            )
        }
        return chroma
    }

    /** Returns how many ticks the frame fills. */
    private fun advance(timeS: Double): Int {
        checkOpen()
        val filled = timed("clock") { clock.advance(timeS) }
        if (filled > 0) nowS = timeS
        result.released = null
        if (clock.startedStream) {
            result.released = release() // a hold does not outlast a gap in the stream
            stepper.reset()
            trigger.reset()
            result.scores.fill(0f)
            result.scores[NONE] = 1f
            streamBeganS = timeS
        }
        return filled
    }

    private fun feed(tick: ByteArray, filled: Int, timeS: Double): Result {
        result.event = null
        repeat(filled) {
            stepper.add(tick)
            if (stepper.isFull) runStep(timeS)
        }
        return result
    }

    private fun runStep(timeS: Double) {
        timed("model") { stepper.runStep() }
        stepper.tensors.scores.get(result.scores).backToStart()
        val fired = timed("trigger") { trigger.update(result.scores, timeS) }
        if (trigger.released != NONE) result.released = takeRelease()
        if (fired == NONE) return
        val event = eventOf(fired, timeS)
        result.event = event
        if (fired == trigger.held) result.held = event
    }

    private fun takeRelease(): Event? {
        val released = result.held?.copy(timeS = nowS, endS = trigger.releasedEndS)
        result.held = null
        return released
    }

    private fun eventOf(index: Int, timeS: Double): Event {
        val sinceStartS = maxOf(stepper.tensors.agoS[0], 0f)
        val sinceEndS = maxOf(stepper.tensors.agoS[1], 0f)
        val startS = maxOf(timeS - sinceStartS, streamBeganS)
        val endS = if (index == trigger.held) timeS else maxOf(timeS - sinceEndS, startS)
        return Event(bundle.labels[index], result.scores[index], timeS, startS, endS)
    }

    /** Inline, so that no lambda is allocated for each frame. */
    private inline fun <T> timed(stage: String, work: () -> T): T {
        val listener = stageListener ?: return work()
        val beganNs = System.nanoTime()
        val value = work()
        listener.onStage(stage, System.nanoTime() - beganNs)
        return value
    }

    companion object {
        private const val NANOSECONDS_PER_SECOND = 1e9

        /** Opens the bundle that lies at [path] in the app's assets. */
        @JvmStatic
        @JvmOverloads
        fun load(assets: AssetManager, path: String, options: Options = Options()) =
            Recognizer(Bundle(assets, path), options)

        @JvmStatic
        @JvmOverloads
        fun load(folder: File, options: Options = Options()) = Recognizer(Bundle(folder), options)
    }
}
