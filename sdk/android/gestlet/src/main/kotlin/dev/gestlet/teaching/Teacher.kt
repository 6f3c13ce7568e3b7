package dev.gestlet.teaching

import dev.gestlet.Bundle
import dev.gestlet.Classification
import dev.gestlet.Event
import dev.gestlet.GestletException
import dev.gestlet.HAND_JOINTS
import dev.gestlet.Hand
import dev.gestlet.NONE
import dev.gestlet.Options
import dev.gestlet.Pipeline
import dev.gestlet.Result
import dev.gestlet.SkeletonPacker
import dev.gestlet.TaughtGesture
import dev.gestlet.Votes
import dev.gestlet.XYZ
import java.io.File
import java.io.IOException

/** The taught gestures of one recognizer: it teaches them, runs them, and joins their results to the trained ones. */
internal class Teacher(private val bundle: Bundle, private val options: Options) : AutoCloseable {
    private val figure = Figure.of(bundle)
    private val points = FloatArray(figure?.values ?: 0)
    private val recent = Recent(points.size)
    private val trainedPoses = bundle.trigger.held.map { bundle.labels[it] }
    private val arbiter = Arbiter(trainedPoses)
    private val allowed = options.labels?.toMutableSet()
    private val graphs = lazy { MatcherGraphs(checkedFigure(), options.backend) }
    private var examples = listOf<Pair<Example, Lesson>>()
    private var matcher: Matcher? = null
    private var pipeline: Pipeline? = null

    private val nothing = Result(listOf("none")).also { it.scores[NONE] = 1f }
    private var joined = Result(bundle.labels)
    private var joinedIndices = IntArray(0)
    private var pendingRelease: Event? = null
    private var lastS = 0.0

    /** `none`, the trained gestures, and the taught ones. */
    val labels get() = joined.labels
    val gestures get() = matcher?.gestures.orEmpty()
    val hasExamples get() = matcher != null

    init {
        val stored = storedExamples()
        if (stored.isNotEmpty()) {
            val nobody = Bank(emptyList())
            use(stored.map { it to graphs.value.learn(it.points, it.held, nobody) })
        }
        val unknown = allowed.orEmpty() - labels.toSet()
        if (unknown.isNotEmpty()) {
            throw GestletException("${bundle.name} has no gesture ${unknown.first()}; it has ${labels.drop(1)}.")
        }
    }

    /** The present skeleton, of which the hands come last. */
    fun take(packer: SkeletonPacker) {
        val first = maxOf(bundle.joints.size - points.size / 2, 0)
        for (at in points.indices) points[at] = packer.coordinate(first + at / 2, at % 2)
    }

    /** In any order, which the matcher does not mind. */
    fun take(hands: List<Hand>) {
        for (at in points.indices) {
            val joint = at / 2
            val slot = joint / HAND_JOINTS
            points[at] = if (slot < hands.size) hands[slot].points[XYZ * (joint % HAND_JOINTS) + at % 2] else Float.NaN
        }
    }

    fun join(trained: Result, timeS: Double): Result {
        if (figure == null) return trained
        lastS = timeS
        recent.note(points, trained.event, trained.held, timeS)
        pipeline?.let { it.feed(NO_TICK, it.advance(timeS)) }
        val taught = pipeline?.result ?: nothing
        arbiter.join(trained, taught, 1 - taught.scores[NONE] > UNDER_WAY && taught.held == null, timeS, joined)
        joined.released = joined.released ?: pendingRelease
        pendingRelease = null

        joined.scores.fill(0f)
        trained.scores.copyInto(joined.scores)
        for (own in NONE + 1 until taught.scores.size) {
            joined.scores[joinedIndices[own]] = maxOf(joined.scores[joinedIndices[own]], taught.scores[own])
        }
        joined.scores[NONE] = minOf(trained.scores[NONE], taught.scores[NONE])
        return joined
    }

    fun teach(anyLabel: String, seconds: Double, held: Boolean?): TaughtGesture {
        val figure = checkedFigure()
        val label = checkedLabel(anyLabel)
        if (examples.size >= MAX_EXAMPLES) throw GestletException("$MAX_EXAMPLES examples are the limit. Forget some.")
        val take = recent.last(seconds) ?: throw unseen(figure)
        val lesson = graphs.value.learn(take.points, held, matcher?.bank ?: Bank(emptyList()))
        lesson.check(label, examples.map { it.first }, lesson.takenFor(take, trainedPoses), figure)
        allowed?.add(label)
        use(examples + (Example(label, lesson.held, take.points) to lesson))
        return gestures.first { it.label == label }
    }

    fun forget(anyLabel: String) {
        val label = checkedLabel(anyLabel)
        if (gestures.none { it.label == label }) throw GestletException("$label is not a taught gesture.")
        use(examples.filter { it.first.label != label })
    }

    fun save(file: File) = TaughtFile(bundle, checkedFigure()).write(examples.map { it.first }, file)

    fun startClip() {
        pipeline?.let { it.votes = Votes(it.labels, byBest = true, mayBeNone = true) }
    }

    /** A taught gesture that would fire overrules the [trained] model's answer. */
    fun answer(trained: Classification): Classification {
        val votes = pipeline?.votes ?: return trained
        return if (trained.label != "none" && votes.bestScore < FIRES) trained else votes.answer()
    }

    fun release(trained: Event?): Event? {
        if (joined.held == null && pendingRelease == null) return trained.takeIf { !hasExamples }
        val taught = pipeline?.release()
        joined.held = null
        return (arbiter.release(trained) ?: arbiter.release(taught) ?: pendingRelease).also { pendingRelease = null }
    }

    fun reset() {
        pipeline?.reset()
        pipeline?.votes = null
        recent.reset()
        arbiter.reset()
        joined.held = null
        pendingRelease = null
    }

    override fun close() {
        matcher?.close()
        if (graphs.isInitialized()) graphs.value.close()
    }

    private fun checkedFigure() =
        figure ?: throw GestletException("Gestures are taught on hands or a body, and ${bundle.name} reads neither.")

    private fun storedExamples(): List<Example> {
        val file = options.taught
        val content = try {
            file?.readBytes() ?: if (bundle.has(TAUGHT)) bundle.read(TAUGHT) else return emptyList()
        } catch (error: IOException) {
            throw GestletException("$file cannot be read. Give the file that save wrote.", error)
        }
        return TaughtFile(bundle, checkedFigure()).read(content, file?.path ?: TAUGHT)
    }

    /** A taught pose's hold ends. */
    private fun use(changed: List<Pair<Example, Lesson>>) {
        if (pipeline?.result?.held != null) pendingRelease = arbiter.endHold(lastS)
        matcher?.close()
        examples = changed
        matcher = changed.takeIf { it.isNotEmpty() }?.unzip()?.let { (own, lessons) ->
            Matcher(graphs.value, own, Bank(lessons), options.sensitivity, points)
        }
        pipeline = matcher?.let { Pipeline(it.labels, TICK_S, it.trigger, it, allowed) }
        val taughtLabels = matcher?.labels.orEmpty()
        joined = Result((bundle.labels + taughtLabels).distinct()).also { it.held = arbiter.held }
        joinedIndices = taughtLabels.map(joined.labels::indexOf).toIntArray()
    }

    companion object {
        const val TICK_S = 1.0 / 15
        private const val TAUGHT = "taught.json"
        private val NO_TICK = ByteArray(0)

        // From these scores on, a taught gesture is under way, and fires.
        private const val UNDER_WAY = 0.19
        private const val FIRES = 0.6
    }
}
