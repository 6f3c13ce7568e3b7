package dev.gestlet

import kotlin.math.pow
import org.json.JSONObject

/** The index of the label `none`, which comes before the gestures. */
internal const val NONE = 0

data class TriggerSettings(
    val fireAt: Double,
    val steps: Int,
    val rearmBelow: Double,
    val quietS: Double,
) {
    /** Moves both thresholds: 0.5 keeps them, 1 divides their odds by 16, and 0 multiplies them by 16. */
    fun atSensitivity(sensitivity: Double): TriggerSettings {
        if (sensitivity !in 0.0..1.0) {
            throw GestletException("sensitivity must be between 0 and 1, got $sensitivity.")
        }
        val factor = MAX_ODDS_FACTOR.pow(1 - 2 * sensitivity)
        fun moved(threshold: Double) = threshold * factor / (threshold * factor + (1 - threshold))
        return copy(fireAt = moved(fireAt), rearmBelow = moved(rearmBelow))
    }

    companion object {
        /** At the ends of the scale, this moves a threshold of 0.5 to 0.06 or 0.94. */
        private const val MAX_ODDS_FACTOR = 16.0

        fun from(json: JSONObject) = TriggerSettings(
            fireAt = json.getDouble("fire_at"),
            steps = json.getInt("steps"),
            rearmBelow = json.getDouble("rearm_below"),
            quietS = json.getDouble("quiet_s"),
        )
    }
}

/** Turns scores into one event per gesture. */
class Trigger(private val settings: TriggerSettings, classes: Int) {
    /** The gestures that cannot fire again until their score has fallen. */
    private val spent = BooleanArray(classes)

    // The best gesture, and for how many steps in a row it has scored enough to fire.
    private var leader = NONE
    private var streak = 0

    private var lastFired = NONE
    private var quietUntilS = Double.NEGATIVE_INFINITY

    fun reset() {
        spent.fill(false)
        streak = 0
        quietUntilS = Double.NEGATIVE_INFINITY
    }

    /** Takes one step's scores, `none` first, and returns the index of the gesture that fires, or 0. */
    fun update(scores: FloatArray, timeS: Double): Int {
        var best = NONE + 1
        for (gesture in NONE + 1 until scores.size) {
            if (isBelow(scores[gesture], settings.rearmBelow)) spent[gesture] = false
            if (scores[gesture] > scores[best]) best = gesture
        }
        if (isBelow(scores[best], settings.fireAt)) {
            streak = 0
            return NONE
        }
        streak = if (best == leader) streak + 1 else 1
        leader = best
        if (streak < settings.steps || spent[best]) return NONE

        spent[best] = true
        // Another gesture so soon is most likely the hand on its way back.
        if (best != lastFired && timeS < quietUntilS) return NONE
        lastFired = best
        quietUntilS = timeS + settings.quietS
        return best
    }

    private fun isBelow(score: Float, threshold: Double) = score.isNaN() || score < threshold
}
