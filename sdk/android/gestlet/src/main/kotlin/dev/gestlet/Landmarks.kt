package dev.gestlet

/** Lays MediaPipe's landmarks out as the [points] that a bundle reads. It needs no MediaPipe class. */
class Landmarks(bundle: Bundle) {
    val points = FloatArray(3 * bundle.joints.size)

    private val sources = bundle.bodySources
    private val hands = (bundle.joints.size - sources.size) / HAND
    private val body = FloatArray(3 * BODY)
    private var handsTaken = 0
    private var width = 1
    private var height = 1

    init {
        val wrist = bundle.joints.getOrNull(sources.size)
        if (bundle.isVideo || hands * HAND + sources.size != bundle.joints.size || (hands > 0 && wrist?.endsWith("wrist") != true)) {
            throw GestletException("${bundle.name} does not read MediaPipe's points. Train it with --input hands, body or body+hands.")
        }
    }

    /** Starts a frame of this upright size, with nobody in it. */
    fun begin(width: Int, height: Int) {
        this.width = width
        this.height = height
        handsTaken = 0
        points.fill(Float.NaN)
        body.fill(Float.NaN)
    }

    /** Returns the first joint of the slot for the next hand, or -1 if the model reads no more hands. */
    fun claimHand(isRight: Boolean): Int {
        if (Integer.bitCount(handsTaken) == hands) return -1
        val wanted = if (isRight) hands - 1 else 0
        val slot = if (handsTaken shr wanted and 1 == 0) wanted else 1 - wanted
        handsTaken = handsTaken or (1 shl slot)
        return sources.size + HAND * slot
    }

    fun setHandPoint(joint: Int, x: Float, y: Float, z: Float) = set(points, joint, x, y, z)

    /** [index] counts MediaPipe's 33 points. One that MediaPipe only guesses at is left missing. */
    fun setBodyPoint(index: Int, x: Float, y: Float, z: Float, visibility: Float) {
        if (visibility >= 0.5f) set(body, index, x, y, z)
    }

    fun finish(): FloatArray {
        for (at in 0 until 3 * sources.size) {
            var sum = 0f
            for (source in sources[at / 3]) sum += body[3 * source + at % 3]
            points[at] = sum / sources[at / 3].size
        }
        return points
    }

    private fun set(target: FloatArray, index: Int, x: Float, y: Float, z: Float) {
        target[3 * index] = x * width
        target[3 * index + 1] = y * height
        target[3 * index + 2] = z * width
    }

    private companion object {
        const val HAND = 21
        const val BODY = 33
    }
}
