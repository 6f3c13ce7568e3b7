package dev.gestlet.teaching

import dev.gestlet.Backend
import dev.gestlet.Graph
import dev.gestlet.GraphFolder
import dev.gestlet.Tensor
import dev.gestlet.XYZ
import dev.gestlet.backToStart

// The graphs' sizes, as in teaching/graphs.py.
private const val KEY_ROWS = 32
private const val KEY_COLUMNS = 75
private const val TRAIT_COLUMNS = 91
private const val FEATURE_COLUMNS = 78
private const val DESCRIBE_STATE = 258
internal const val MATCH_STATE = 67

/** What the graph `learn` makes of an example. Above 0, [likeness] marks a known example that is too like it. */
internal class Lesson(val keys: FloatArray, val traits: FloatArray, facts: FloatArray, val likeness: FloatArray) {
    val seenTicks = facts[0]
    val held = facts[1] > 0.5
    val isOrdinary = facts[2] > 0.5
    val startS = facts[3] * Teacher.TICK_S
    val endS = facts[4] * Teacher.TICK_S
}

/** The keys and traits of examples, as the graphs take them. The first row is blank, and stands for `none`. */
internal class Bank(lessons: List<Lesson>) {
    val rows = lessons.size + 1
    val keys = Tensor("keys", rows, KEY_ROWS, KEY_COLUMNS)
    val traits = Tensor("traits", rows, TRAIT_COLUMNS)

    init {
        keys.floats.put(FloatArray(KEY_ROWS * KEY_COLUMNS))
        traits.floats.put(FloatArray(TRAIT_COLUMNS))
        for (lesson in lessons) {
            keys.floats.put(lesson.keys)
            traits.floats.put(lesson.traits)
        }
        keys.floats.backToStart()
        traits.floats.backToStart()
    }
}

/** The graph `describe`, with the state of one stream. */
internal class Describer(graph: Graph, private val figure: Figure) : AutoCloseable {
    val features = Tensor("features", 1, 2, FEATURE_COLUMNS)
    private val step = Tensor("step", 1, 1, figure.joints, XYZ)
    private val past = Tensor("past", 1, DESCRIBE_STATE)
    private val nextPast = Tensor("next_past", 1, DESCRIBE_STATE)
    private val engine = graph.bind(listOf(step, past), listOf(features, nextPast))

    fun reset() = past.clear()

    /** Describes the tick that begins at [first] in [points]. */
    fun run(points: FloatArray, first: Int) {
        for (joint in 0 until figure.joints) {
            val x = points[first + 2 * joint]
            val y = points[first + 2 * joint + 1]
            val isPresent = x.isFinite() && y.isFinite()
            step[XYZ * joint] = if (isPresent) x else 0f
            step[XYZ * joint + 1] = if (isPresent) y else 0f
            step[XYZ * joint + 2] = if (isPresent) 1f else 0f
        }
        engine.run()
        past.copyFrom(nextPast)
    }

    override fun close() = engine.close()
}

/** The matcher's three graphs, which ship with the library. */
internal class MatcherGraphs(val figure: Figure, backend: Backend) : AutoCloseable {
    private val folder = GraphFolder("teaching/matcher_graphs/${backend.name}")
    val describe = backend.open(folder.file("describe-${figure.id}", listOf("features", "next_past")))
    val match = backend.open(folder.file("match", listOf("scores", "clip_scores", "ago", "next_past")))
    private val learn = backend.open(folder.file("learn", listOf("new_keys", "new_traits", "facts", "likeness")))
    private val features = Tensor("features", MAX_TICKS, 2, FEATURE_COLUMNS)

    /** Without [held], the graph finds out. */
    fun learn(points: FloatArray, held: Boolean?, known: Bank): Lesson {
        features.clear()
        Describer(describe, figure).use { describer ->
            for (first in points.indices step figure.values) {
                describer.run(points, first)
                features.floats.put(describer.features.floats)
                describer.features.floats.backToStart()
            }
        }
        features.floats.backToStart()
        val kind = Tensor("held", 1).also { it[0] = if (held == null) -1f else if (held) 1f else 0f }
        val outputs = listOf(
            Tensor("new_keys", 1, KEY_ROWS, KEY_COLUMNS),
            Tensor("new_traits", 1, TRAIT_COLUMNS),
            Tensor("facts", 5),
            Tensor("likeness", known.rows),
        )
        learn.bind(listOf(features, kind, known.keys, known.traits), outputs).use { it.run() }
        val (keys, traits, facts, likeness) = outputs.map { FloatArray(it.count).also(it::read) }
        return Lesson(keys, traits, facts, likeness.copyOfRange(1, likeness.size))
    }

    override fun close() = listOf(describe, match, learn).forEach(Graph::close)
}
