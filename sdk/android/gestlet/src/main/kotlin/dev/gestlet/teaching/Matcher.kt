package dev.gestlet.teaching

import dev.gestlet.Model
import dev.gestlet.NONE
import dev.gestlet.TaughtGesture
import dev.gestlet.Tensor
import dev.gestlet.TriggerSettings

/** The taught examples as one more model. It reads each tick from [points], and is made anew when they change. */
internal class Matcher(
    graphs: MatcherGraphs,
    examples: List<Example>,
    val bank: Bank,
    sensitivity: Double,
    private val points: FloatArray,
) : Model, AutoCloseable {
    /** A gesture is a held pose if at least half of its examples are. */
    val gestures = examples.groupBy { it.label }.map { (label, own) ->
        TaughtGesture(label, own.size, 2 * own.count { it.held } >= own.size)
    }
    val labels = listOf("none") + gestures.map { it.label }

    /** The graph has decided already when a movement fires. The trigger follows the holds. */
    val trigger = TriggerSettings(
        fireAt = 0.5,
        steps = 1,
        rearmBelow = 0.25,
        quietS = 0.0,
        repeatS = 0.0,
        held = gestures.indices.filter { gestures[it].held }.map { it + 1 },
        holdSteps = 2,
        releaseSteps = 5,
    )

    override val scores = FloatArray(labels.size)
    override val clipScores = FloatArray(labels.size)
    override val agoS = FloatArray(2)

    private val labelOfRow = IntArray(bank.rows) { if (it == 0) NONE else labels.indexOf(examples[it - 1].label) }
    private val describer = Describer(graphs.describe, graphs.figure)
    private val settings = Tensor("settings", bank.rows, 2)
    private val past = Tensor("past", bank.rows, MATCH_STATE)
    private val rowScores = Tensor("scores", bank.rows)
    private val rowVotes = Tensor("clip_scores", bank.rows)
    private val ago = Tensor("ago", 1, 2)
    private val nextPast = Tensor("next_past", bank.rows, MATCH_STATE)
    private val engine = graphs.match.bind(
        listOf(describer.features, settings, bank.keys, bank.traits, past),
        listOf(rowScores, rowVotes, ago, nextPast),
    )
    private var emptyTicks = 0

    init {
        for (row in 1 until bank.rows) {
            val isUsual = examples[row - 1].held == gestures[labelOfRow[row] - 1].held
            settings[2 * row] = labelOfRow[row].toFloat()
            settings[2 * row + 1] = if (isUsual) sensitivity.toFloat() else -1f
        }
    }

    override fun reset() {
        describer.reset()
        past.clear()
        emptyTicks = 0
    }

    override fun add(tick: ByteArray): Boolean {
        emptyTicks = if (points.any { it.isFinite() }) 0 else minOf(emptyTicks + 1, ASLEEP_TICKS)
        if (emptyTicks == ASLEEP_TICKS) return true
        describer.run(points, 0)
        engine.run()
        past.copyFrom(nextPast)
        bestByLabel(rowScores, scores)
        bestByLabel(rowVotes, clipScores)
        scores[NONE] = 1 - scores.max()
        clipScores[NONE] = LEAST_VOTE
        for (end in agoS.indices) agoS[end] = ago[end] * Teacher.TICK_S.toFloat()
        return true
    }

    private fun bestByLabel(ofRows: Tensor, best: FloatArray) {
        best.fill(0f)
        for (row in labelOfRow.indices) best[labelOfRow[row]] = maxOf(best[labelOfRow[row]], ofRows[row])
    }

    override fun close() {
        engine.close()
        describer.close()
    }

    private companion object {
        const val LEAST_VOTE = 1e-9f

        /** By then the graphs' state is blank, and their answer cannot change. */
        const val ASLEEP_TICKS = 20
    }
}
