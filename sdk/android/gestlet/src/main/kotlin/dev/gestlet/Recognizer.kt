package dev.gestlet

import android.content.res.AssetManager
import android.media.Image
import dev.gestlet.teaching.Teacher
import dev.gestlet.tracking.Tracker
import java.io.File
import java.nio.ByteBuffer

data class Options @JvmOverloads constructor(
    val backend: Backend = Onnx,
    val pixelFormat: PixelFormat = PixelFormat.YUV,
    /** Whether the upright frames or keypoints are mirror images of what the model was trained on. */
    val mirrored: Boolean = false,
    /** From 0 (fewer false events) to 1 (fewer misses); 0.5 is as trained. */
    val sensitivity: Double = 0.5,
    /** The gestures that may fire; by default, all. */
    val labels: Set<String>? = null,
    /** Nothing outside it counts. */
    val region: Region? = null,
    /** Also follow 1 or 2 hands for `Result.hands`, beside a model that does not read hands. */
    val hands: Int = 0,
    /** A file that `save` wrote, in place of the gestures that the bundle has been taught. */
    val taught: File? = null,
)

/** Serves one stream. Calls are synchronous; make them from one thread at a time. */
class Recognizer(val bundle: Bundle, private val options: Options = Options()) : AutoCloseable {
    init {
        if (options.hands !in 0..2 || (options.hands > 0 && bundle.trackedHands > 0)) {
            throw GestletException("hands must be 0, 1 or 2, and 0 for a bundle that tracks hands already.")
        }
    }

    private val settings = bundle.trigger.atSensitivity(options.sensitivity)
    private val teacher = Teacher(bundle, options)
    private val stepper = Stepper(bundle, options.backend, dozes = true)
    private val pipeline = Pipeline(bundle.labels, bundle.intervalS, settings, stepper, options.labels)
    private val picture = Picture(options.pixelFormat, options.mirrored, options.region)
    private val resizer = Resizer(bundle.size, bundle.colour)
    private val packer = SkeletonPacker(bundle)
    private val imageChroma = Chroma(ByteBuffer.allocate(0), ByteBuffer.allocate(0), 0, 0)

    // Each is loaded when a frame first needs it. The second follows hands that the model does not read.
    private var tracker: Tracker? = null
    private var extraHands: Tracker? = null
    private val extraHandsClock = Clock(Teacher.TICK_S)
    private var lastS = 0.0
    private var isClosed = false

    /** For benchmarks. Without one, nothing is timed. */
    var stageListener: StageListener? by pipeline::listener

    /** The gestures that it knows: the trained ones, and then the taught ones. */
    val labels: List<String> get() = teacher.labels.drop(1)
    val taught: List<TaughtGesture> get() = teacher.gestures

    /** Takes a camera's `YUV_420_888` image, turned upright by [rotation] degrees clockwise. */
    fun push(image: Image, rotation: Int): Result {
        val planes = image.planes
        val hasChroma = planes.size == RGB_CHANNELS
        if (hasChroma) {
            imageChroma.u = planes[1].buffer
            imageChroma.v = planes[2].buffer
            imageChroma.rowStride = planes[1].rowStride
            imageChroma.pixelStride = planes[1].pixelStride
        }
        val luma = planes[0]
        val timeS = image.timestamp / NANOSECONDS_PER_SECOND
        val chroma = if (hasChroma) imageChroma else null
        return push(luma.buffer, image.width, image.height, timeS, luma.rowStride, luma.pixelStride, rotation, chroma)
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
        checkOpen()
        if (bundle.colour && options.pixelFormat.isYuv && chroma == null) {
            throw GestletException("${bundle.name} reads colour. Pass the frame's chroma planes.")
        }
        val extraCount = if (options.hands == 0 && bundle.isVideo && teacher.hasExamples) 2 else options.hands
        val readsColour = bundle.colour || !bundle.isVideo || extraCount > 0
        picture.set(pixels, width, height, rowStride, pixelStride, rotation, chroma.takeIf { readsColour })
        if (bundle.isVideo) feedSquare(timeS) else feedTrackedPoints(timeS)
        if (extraCount > 0) followExtraHands(extraCount, timeS)
        return finish(timeS)
    }

    /**
     * Takes 2 or 3 upright coordinates a joint, in the order of `bundle.joints`.
     * A missing joint is NaN, and null means that nobody is in view.
     */
    fun pushKeypoints(points: FloatArray?, timeS: Double): Result {
        checkOpen()
        if (bundle.isVideo) throw GestletException("${bundle.name} reads video, not keypoints. Use push.")
        if (options.region != null) throw GestletException("Keypoints come without a picture. Leave out region.")
        packer.check(points)
        val filled = pipeline.advance(timeS)
        if (filled > 0) packer.pack(points, options.mirrored)
        pipeline.feed(packer.tick, filled)
        return finish(timeS)
    }

    /**
     * Adds the last [seconds] that were pushed as one example of a gesture, which can fire from then on.
     * Without [held], the example tells whether it is a held pose. Throws [BadExampleException] if it is refused.
     */
    @JvmOverloads
    fun teach(label: String, seconds: Double = 3.0, held: Boolean? = null): TaughtGesture {
        checkOpen()
        if (bundle.isVideo && extraHands == null) {
            throw GestletException("${bundle.name} reads video, so no hand has been followed. Load it with hands = 2.")
        }
        return teacher.teach(label, seconds, held)
    }

    /** Removes all taught examples of a gesture. */
    fun forget(label: String) {
        checkOpen()
        teacher.forget(label)
    }

    /** Writes what was taught to a .json file, whole or not at all. `Options.taught` loads it. */
    fun save(file: File) = teacher.save(file)

    /** Names the gesture in one trimmed clip, whose frames [pushClip] pushes. The stream so far is forgotten. */
    fun classify(pushClip: Recognizer.() -> Unit): Classification {
        reset()
        val votes = Votes(bundle.labels, bundle.clipFit == "best", bundle.hasNoneClips)
        pipeline.votes = votes
        teacher.startClip()
        try {
            pushClip()
            if (!pipeline.hasStarted) throw GestletException("The clip has no frames. Push them inside the block.")
            val endS = lastS + CLIP_TAIL_S + bundle.frames * bundle.intervalS
            while (lastS < endS) {
                val timeS = lastS + Teacher.TICK_S / 2
                pipeline.feed(if (bundle.isVideo) resizer.square else packer.tick, pipeline.advance(timeS))
                finish(timeS)
            }
            return teacher.answer(votes.answer())
        } finally {
            pipeline.votes = null
            reset()
        }
    }

    /** Ends any hold now, as when the camera stops, and returns what `Result.released` would have held. */
    fun release(): Event? = teacher.release(pipeline.release())

    /** Forgets the stream so far, and any hold with it. */
    fun reset() {
        checkOpen()
        pipeline.reset()
        extraHandsClock.reset()
        teacher.reset()
    }

    override fun close() {
        if (!isClosed) listOfNotNull(stepper, tracker, extraHands, teacher).forEach(AutoCloseable::close)
        isClosed = true
    }

    private fun checkOpen() {
        if (isClosed) throw GestletException("This recognizer is closed. Call Recognizer.load for a new one.")
    }

    private fun feedSquare(timeS: Double) {
        val filled = pipeline.advance(timeS)
        if (filled > 0 && !stepper.canSkip(filled)) pipeline.listener.timed("resize") { resizer.resize(picture) }
        pipeline.feed(resizer.square, filled)
    }

    private fun feedTrackedPoints(timeS: Double) {
        val tracker = tracker ?: Tracker.ofBundle(bundle, options.backend).also { tracker = it }
        val filled = pipeline.advance(timeS)
        if (pipeline.startedStream) tracker.reset()
        if (filled > 0) {
            pipeline.listener.timed("tracker") { tracker.track(picture, timeS) }
            val longerSide = maxOf(picture.width, picture.height).toFloat()
            packer.pack(tracker.points, mirrored = false, if (bundle.pictureSide > 0) bundle.pictureSide / longerSide else 1f)
        }
        pipeline.feed(packer.tick, filled)
    }

    private fun followExtraHands(count: Int, timeS: Double) {
        val hands = extraHands ?: Tracker.ofHands(count, options.backend).also { extraHands = it }
        val filled = extraHandsClock.advance(timeS)
        if (extraHandsClock.startedStream) hands.reset()
        if (filled > 0) hands.track(picture, timeS)
    }

    private fun finish(timeS: Double): Result {
        lastS = timeS
        val hands = extraHands
        if (!bundle.isVideo) teacher.take(packer) else if (hands != null) teacher.take(hands.hands)
        val result = if (bundle.isVideo && hands == null) pipeline.result else teacher.join(pipeline.result, timeS)
        result.hands = (hands ?: tracker)?.hands.orEmpty()
        result.points = tracker?.points
        return result
    }

    companion object {
        private const val NANOSECONDS_PER_SECOND = 1e9

        /** For so long, a clip's last frame is shown again. */
        private const val CLIP_TAIL_S = 0.7

        /** Opens the bundle that lies at [path] in the app's assets. */
        @JvmStatic
        @JvmOverloads
        fun load(assets: AssetManager, path: String, options: Options = Options()) =
            Recognizer(Bundle(assets, path), options)

        @JvmStatic
        @JvmOverloads
        fun load(folder: File, options: Options = Options()) = Recognizer(Bundle(folder), options)

        /** Opens one of [Bundle.BUILT_IN], such as `starter-hands`. */
        @JvmStatic
        @JvmOverloads
        fun load(name: String, options: Options = Options()) = Recognizer(Bundle.builtIn(name), options)
    }
}
