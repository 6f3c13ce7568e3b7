package dev.gestlet.teaching

import dev.gestlet.BadExampleException
import dev.gestlet.Refusal

// refusals.py gives the reasons.
private const val FEWEST_TICKS = 4
private const val COVERED_END = 0.35
private const val EVENT_ERROR_S = 0.1

internal fun unseen(figure: Figure) = BadExampleException(
    "There is no ${if (figure == Figure.HANDS) "hand" else "body"} in view, or only for a moment. " +
        "Show the gesture nearer, and in good light.",
    Refusal.UNSEEN,
)

/** Throws if an example is not to be taught. [trainedLike] is the trained gesture that it was taken for. */
internal fun Lesson.check(label: String, known: List<Example>, trainedLike: String?, figure: Figure) {
    if (seenTicks < FEWEST_TICKS) throw unseen(figure)
    val taughtLike = known.indices.filter { likeness[it] > 0 }.maxByOrNull { likeness[it] }?.let { known[it].label }
    val like = taughtLike ?: trainedLike ?: label
    if (like != label) {
        val message = "The gesture is too like \"$like\", which is known already. Choose one that differs more."
        throw BadExampleException(message, Refusal.TOO_LIKE, like)
    }
    if (isOrdinary && taughtLike == null) {
        val message = "The gesture is too like ordinary movement. Make it larger, or give it a clearer pose."
        throw BadExampleException(message, Refusal.ORDINARY)
    }
}

/** The trained gesture that is the whole example. */
internal fun Lesson.takenFor(take: Recent.Take, poses: List<String>): String? {
    val event = take.events.singleOrNull { (it.label in poses) == held } ?: return null
    val slackS = COVERED_END * (endS - startS) + EVENT_ERROR_S
    val covers = event.startS - take.beganS <= startS + slackS && event.endS - take.beganS >= endS - slackS
    return if (held || covers) event.label else null
}
