package dev.gestlet

/** Lays MediaPipe's landmarks out as the [points] that a bundle reads. It needs no MediaPipe class. */
class Landmarks(bundle: Bundle) {
    /** The body's joints, if the model reads them, and then a slot for each hand, the left first. */
    val points = FloatArray(XYZ * bundle.joints.size)

    private val bodySources = bundle.bodySources
    private val handJoints = bundle.joints.drop(bodySources.size)
    private val slotTaken = BooleanArray(handJoints.size / HAND_JOINTS)
    private val body = FloatArray(XYZ * BODY_POINTS)
    private var width = 1
    private var height = 1

    init {
        val wholeHands = handJoints.size % HAND_JOINTS == 0
        val wristFirst = handJoints.isEmpty() || handJoints[0].endsWith("wrist")
        if (bundle.isVideo || bodySources.size > bundle.joints.size || !wholeHands || !wristFirst) {
            throw GestletException(
                "${bundle.name} does not read MediaPipe's points. " +
                    "Train it with --input hands, body or body+hands.",
            )
        }
    }

    /** Starts a frame of this upright size, with nobody in it. */
    fun begin(width: Int, height: Int) {
        this.width = width
        this.height = height
        slotTaken.fill(false)
        points.fill(Float.NaN)
        body.fill(Float.NaN)
    }

    /** Returns the first joint of the next hand's slot, or -1 if the model reads no more hands. */
    fun claimHand(isRight: Boolean): Int {
        if (slotTaken.all { it }) return -1
        val ownSlot = if (isRight) slotTaken.lastIndex else 0
        // MediaPipe sometimes calls both hands left, or both right.
        val slot = if (slotTaken[ownSlot]) 1 - ownSlot else ownSlot
        slotTaken[slot] = true
        return bodySources.size + HAND_JOINTS * slot
    }

    fun setHandPoint(joint: Int, x: Float, y: Float, z: Float) = setInPixels(points, joint, x, y, z)

    /** [index] counts MediaPipe's 33 points. One that MediaPipe only guesses at is left missing. */
    fun setBodyPoint(index: Int, x: Float, y: Float, z: Float, visibility: Float) {
        if (visibility >= MIN_VISIBILITY) setInPixels(body, index, x, y, z)
    }

    fun finish(): FloatArray {
        for (joint in bodySources.indices) {
            val sources = bodySources[joint]
            for (axis in 0 until XYZ) {
                var sum = 0f
                for (source in sources) sum += body[XYZ * source + axis]
                points[XYZ * joint + axis] = sum / sources.size
            }
        }
        return points
    }

    private fun setInPixels(target: FloatArray, index: Int, x: Float, y: Float, z: Float) {
        target[XYZ * index] = x * width
        target[XYZ * index + 1] = y * height
        target[XYZ * index + 2] = z * width // MediaPipe gives depth on the scale of x
    }

    private companion object {
        // How many points MediaPipe gives for a body.
        const val BODY_POINTS = 33

        /** Below this, a point is more likely hidden than seen. */
        const val MIN_VISIBILITY = 0.5f
    }
}
