package dev.gestlet

import kotlin.math.pow
import org.json.JSONObject

data class TriggerSettings(val fireAt: Double, val steps: Int, val rearmBelow: Double, val quietS: Double) {
    /** Moves both thresholds: 0.5 keeps them, 1 divides their odds by 16, and 0 multiplies them by 16. */
    fun atSensitivity(sensitivity: Double): TriggerSettings {
        if (sensitivity !in 0.0..1.0) throw GestletException("sensitivity must be between 0 and 1, got $sensitivity.")
        val factor = 16.0.pow(1 - 2 * sensitivity)
        fun moved(p: Double) = p * factor / (p * factor + (1 - p))
        return copy(fireAt = moved(fireAt), rearmBelow = moved(rearmBelow))
    }

    companion object {
        fun from(json: JSONObject) =
            TriggerSettings(json.getDouble("fire_at"), json.getInt("steps"), json.getDouble("rearm_below"), json.getDouble("quiet_s"))
    }
}

/** Turns scores into one event per gesture. */
class Trigger(private val settings: TriggerSettings, classes: Int) {
    private val spent = BooleanArray(classes)
    private var leader = 0
    private var streak = 0
    private var lastFired = 0
    private var quietUntilS = Double.NEGATIVE_INFINITY

    fun reset() {
        spent.fill(false)
        streak = 0
        quietUntilS = Double.NEGATIVE_INFINITY
    }

    /** Takes one step's scores, `none` first, and returns the index of the gesture that fires, or 0. */
    fun update(scores: FloatArray, timeS: Double): Int {
        var best = 1
        for (index in 1 until scores.size) {
            if (!(scores[index] >= settings.rearmBelow)) spent[index] = false
            if (scores[index] > scores[best]) best = index
        }
        if (!(scores[best] >= settings.fireAt)) {
            streak = 0
            return 0
        }
        streak = if (best == leader) streak + 1 else 1
        leader = best
        if (streak < settings.steps || spent[best]) return 0
        spent[best] = true
        if (best != lastFired && timeS < quietUntilS) return 0
        lastFired = best
        quietUntilS = timeS + settings.quietS
        return best
    }
}
