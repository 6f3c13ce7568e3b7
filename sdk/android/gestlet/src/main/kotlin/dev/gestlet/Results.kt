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
    /** Set once per gesture; for a held pose, as it forms. */
    var event: Event? = null
        internal set

    /** The event of the pose that is still being held. */
    var held: Event? = null
        internal set

    /** Set once, when a hold ends. Its `timeS` is now, and its `endS` is when the pose was last seen. */
    var released: Event? = null
        internal set

    /** The latest probability of each of [labels], `none` first. */
    val scores = FloatArray(labels.size)
}
