package dev.gestlet

/** One gesture. Times are on the caller's clock; the start and end are the model's estimates. */
data class Event(
    val label: String,
    val score: Float,
    val timeS: Double,
    val startS: Double,
    val endS: Double,
)

/** One hand in view. The recognizer reuses it. */
class Hand internal constructor() {
    /** x, y and depth of MediaPipe's 21 joints, in pixels of the upright picture. Not smoothed. */
    val points = FloatArray(XYZ * HAND_JOINTS)

    /** Which of the person's hands it is, if the upright picture is not a mirror image. */
    var side = Side.RIGHT
        internal set

    /** The index fingertip, smoothed: from 0 to 1 across the upright picture, and down it. */
    var pointerX = 0f
        internal set
    var pointerY = 0f
        internal set

    /** The gap between thumb and index finger, smoothed: 0 is closed, and 1 wide. */
    var pinch = 0f
        internal set
}

enum class Side { LEFT, RIGHT }

/** The answer to one trimmed clip. */
data class Classification(val label: String, val score: Float, val scores: Map<String, Float>)

data class TaughtGesture(val label: String, val examples: Int, val held: Boolean)

/** The answer to one frame. The recognizer reuses it, so copy what another thread is to read. */
class Result internal constructor(val labels: List<String>) {
    /** The hands last tracked, if the bundle tracks hands or the options ask for them. */
    var hands: List<Hand> = emptyList()
        internal set

    /** x, y and depth of each joint last tracked, with NaN where missing, if the bundle has a tracker. */
    var points: FloatArray? = null
        internal set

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
