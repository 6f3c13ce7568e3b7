package dev.gestlet

import java.nio.ByteBuffer
import java.nio.ByteOrder

/** The coordinates of a point in space. A model may read only the first two. */
internal const val XYZ = 3
internal const val HAND_JOINTS = 21
internal const val BODY_JOINTS = 25

/** Turns an app's keypoints into a tick: each joint's coordinates, and then 1 if it is present. */
internal class SkeletonPacker(bundle: Bundle) {
    private val joints = bundle.joints
    private val axes = bundle.axes
    private val valuesPerJoint = axes + 1
    private val buffer = ByteBuffer.allocate(joints.size * valuesPerJoint * Float.SIZE_BYTES)
        .order(ByteOrder.nativeOrder())

    /** For each joint of the model, the one that it reads in a mirror, which swaps left and right. */
    private val mirroredJoints = IntArray(joints.size, ::oppositeJoint)
    private val fewestJoints = if (bundle.takesAnyHands) HAND_JOINTS else joints.size

    /** The last skeleton packed. */
    val tick: ByteArray = buffer.array()

    fun check(points: FloatArray?) {
        if (points == null || axesOf(points) > 0) return
        throw GestletException("Got ${points.size} numbers, but the model reads $axes for each of $joints.")
    }

    fun pack(points: FloatArray?, mirrored: Boolean, scale: Float = 1f) {
        tick.fill(0) // a missing joint is all zeros
        if (points == null || points.all { it == 0f }) return // some trackers give zeros for nobody
        val givenAxes = axesOf(points)
        for (joint in joints.indices) {
            val source = (if (mirrored) mirroredJoints[joint] else joint) * givenAxes
            if (source >= points.size || !isPresent(points, source)) continue
            for (axis in 0 until axes) put(joint, axis, points[source + axis] * scale)
            if (mirrored) put(joint, 0, -points[source])
            put(joint, axes, 1f)
        }
    }

    /** A coordinate in the last skeleton packed, or NaN. */
    fun coordinate(joint: Int, axis: Int): Float =
        if (joint < joints.size && get(joint, axes) > 0) get(joint, axis) else Float.NaN

    /** 0 if [points] do not fit. */
    private fun axesOf(points: FloatArray) = when (points.size) {
        axes * joints.size, axes * fewestJoints -> axes
        XYZ * joints.size, XYZ * fewestJoints -> XYZ
        else -> 0
    }

    private fun get(joint: Int, column: Int) = buffer.getFloat((joint * valuesPerJoint + column) * Float.SIZE_BYTES)

    private fun isPresent(points: FloatArray, source: Int): Boolean {
        for (axis in 0 until axes) {
            if (!points[source + axis].isFinite()) return false
        }
        return true
    }

    private fun put(joint: Int, column: Int, value: Float) {
        buffer.putFloat((joint * valuesPerJoint + column) * Float.SIZE_BYTES, value)
    }

    /** The same joint on the other side of the body, or [joint] itself if there is none. */
    private fun oppositeJoint(joint: Int): Int {
        val name = Regex("left|right").replace(joints[joint]) { side ->
            if (side.value == "left") "right" else "left"
        }
        return if (name in joints) joints.indexOf(name) else joint
    }
}
