package dev.gestlet

import kotlin.math.exp
import kotlin.math.ln

/** Names a clip from its steps: by the best of them, or by their geometric mean. docs/hosts.md gives the rule. */
internal class Votes(private val labels: List<String>, private val byBest: Boolean, private val mayBeNone: Boolean) {
    private val totals = DoubleArray(labels.size)
    private var totalWeight = 0.0

    /** The highest live score of any gesture. */
    var bestScore = 0f
        private set

    fun add(model: Model) {
        var best = 0f
        for (gesture in NONE + 1 until labels.size) best = maxOf(best, model.scores[gesture])
        bestScore = maxOf(bestScore, best)
        val weight = LEAST_WEIGHT + best
        totalWeight += weight
        for (label in labels.indices) {
            val vote = model.clipScores[label].toDouble()
            totals[label] = if (byBest) maxOf(totals[label], vote) else totals[label] + weight * ln(vote + TINY)
        }
    }

    fun answer(): Classification {
        val named = labels.indices.drop(if (mayBeNone) 0 else 1)
        val votes = named.map { if (byBest) totals[it] else exp(totals[it] / totalWeight) }
        val sum = votes.sum()
        val scores = named.zip(votes) { label, vote -> labels[label] to (vote / sum).toFloat() }
        val (label, score) = scores.maxBy { it.second }
        return Classification(label, score, scores.toMap())
    }

    private companion object {
        /** Of a step in which nothing scores, so that a pause counts little. */
        const val LEAST_WEIGHT = 0.002
        const val TINY = 1e-12
    }
}
