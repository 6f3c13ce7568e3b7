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
    val repeatS: Double = USUAL_REPEAT_S,
    /** Pairs of a gesture, and the one that the hand's way back from it looks like. */
    val returns: List<Pair<Int, Int>> = emptyList(),
    val returnS: Double = 0.0,
    /** The gestures that are held poses. */
    val held: List<Int> = emptyList(),
    val holdSteps: Int = 1,
    val releaseSteps: Int = 1,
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
        private const val USUAL_REPEAT_S = 0.5

        fun from(json: JSONObject) = TriggerSettings(
            fireAt = json.getDouble("fire_at"),
            steps = json.getInt("steps"),
            rearmBelow = json.getDouble("rearm_below"),
            quietS = json.getDouble("quiet_s"),
            repeatS = json.optDouble("repeat_s", USUAL_REPEAT_S),
            returns = json.optJSONArray("returns")
                ?.items { getJSONArray(it).getInt(0) to getJSONArray(it).getInt(1) }
                .orEmpty(),
            returnS = json.optDouble("return_s", 0.0),
            held = json.optJSONArray("held")?.items { getInt(it) }.orEmpty(),
            holdSteps = json.optInt("hold_steps", 1),
            releaseSteps = json.optInt("release_steps", 1),
        )
    }
}

/**
 * Turns scores into one event per gesture, and follows a held pose until it is released.
 *
 * The gestures in [muted] never fire, and swallow nothing but their own return.
 */
class Trigger(private val settings: TriggerSettings, classes: Int, muted: Set<Int> = emptySet()) {
    private val isMuted = BooleanArray(classes) { it in muted }
    private val isPose = BooleanArray(classes) { it in settings.held }

    // The gestures that have fired and may not fire again yet: when each fired, when its score was
    // last high, and for how many steps it has been low since.
    private val spent = BooleanArray(classes)
    private val firedS = DoubleArray(classes)
    private val seenS = DoubleArray(classes)
    private val lowSteps = IntArray(classes)

    // The best gesture, and for how many steps in a row it has scored enough to fire.
    private var leader = NONE
    private var streak = 0

    private var lastFired = NONE
    private var lastFiredS = Double.NEGATIVE_INFINITY
    private var returnsUntilS = Double.NEGATIVE_INFINITY

    /** The pose that is being held, or 0. */
    var held = NONE
        private set

    /** The hold that the last [update] ended, or 0. */
    var released = NONE
        private set

    /** The time of the last step that still showed that pose. */
    var releasedEndS = 0.0
        private set

    fun reset() {
        spent.fill(false)
        streak = 0
        lastFiredS = Double.NEGATIVE_INFINITY
        returnsUntilS = Double.NEGATIVE_INFINITY
        held = NONE
        released = NONE
    }

    /** Takes one step's scores, `none` first, and returns the index of the gesture that fires, or 0. */
    fun update(scores: FloatArray, timeS: Double): Int {
        released = NONE
        if (scores.size == 1) return NONE
        var best = NONE + 1
        for (gesture in NONE + 1 until scores.size) {
            if (spent[gesture]) rearm(gesture, scores[gesture], timeS)
            if (scores[gesture] > scores[best]) best = gesture
        }
        if (isBelow(scores[best], settings.fireAt)) {
            streak = 0
            return NONE
        }
        streak = if (best == leader) streak + 1 else 1
        leader = best
        val stepsNeeded = if (isPose[best]) settings.holdSteps else settings.steps
        if (streak < stepsNeeded || spent[best]) return NONE

        spent[best] = true
        firedS[best] = timeS
        seenS[best] = timeS
        lowSteps[best] = 0
        if (isPose[best]) {
            release()
        } else if (swallows(best, timeS)) {
            return NONE
        } else {
            lastFired = best
            lastFiredS = timeS
            returnsUntilS = timeS + settings.returnS
        }
        if (isMuted[best]) return NONE
        if (isPose[best]) held = best
        return best
    }

    /** Ends any hold now, and says so in [released]. */
    fun release() {
        if (held == NONE) return
        released = held
        releasedEndS = seenS[held]
        spent[held] = false
        held = NONE
    }

    private fun rearm(gesture: Int, score: Float, timeS: Double) {
        if (!isBelow(score, settings.rearmBelow)) {
            lowSteps[gesture] = 0
            seenS[gesture] = timeS
            return
        }
        lowSteps[gesture]++
        val nextStepS = timeS + (timeS - seenS[gesture])
        val isOver = if (isPose[gesture]) {
            lowSteps[gesture] >= settings.releaseSteps
        } else {
            lowSteps[gesture] > 1 || nextStepS - firedS[gesture] >= settings.repeatS
        }
        if (!isOver) return
        if (gesture == held) release() else spent[gesture] = false
    }

    private fun swallows(gesture: Int, timeS: Double): Boolean {
        if (timeS < returnsUntilS && settings.returns.any { it.first == lastFired && it.second == gesture }) {
            returnsUntilS = timeS + settings.returnS // the rhythm goes on
            return true
        }
        return gesture != lastFired && !isMuted[lastFired] && timeS < lastFiredS + settings.quietS
    }

    private fun isBelow(score: Float, threshold: Double) = score.isNaN() || score < threshold
}
