package dev.gestlet

/** One gesture. Times are on the caller's clock; the start and end are the model's estimates. */
data class Event(
    val label: String,
    val score: Float,
    val timeS: Double,
    val startS: Double,
    val endS: Double,
)

/** The answer to one frame. The recognizer reuses it, so copy what another thread is to read. */
class Result internal constructor(val labels: List<String>) {
    var event: Event? = null
        internal set

    /** The latest probability of each of [labels], `none` first. */
    val scores = FloatArray(labels.size)
}
