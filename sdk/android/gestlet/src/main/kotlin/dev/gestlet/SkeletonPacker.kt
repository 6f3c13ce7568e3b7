package dev.gestlet

import java.nio.ByteBuffer
import java.nio.ByteOrder

/** The coordinates of a point in space. A model may read only the first two. */
internal const val XYZ = 3

/** Turns an app's keypoints into a tick: each joint's coordinates, and then 1 if it is present. */
internal class SkeletonPacker(bundle: Bundle, private val mirrored: Boolean) {
    private val joints = bundle.joints
    private val axes = bundle.axes
    private val valuesPerJoint = axes + 1
    private val buffer = ByteBuffer.allocate(joints.size * valuesPerJoint * Float.SIZE_BYTES)
        .order(ByteOrder.nativeOrder())

    /** For each joint of the model, the app's joint that it reads. A mirror swaps left and right. */
    private val sourceJoints = IntArray(joints.size) { if (mirrored) oppositeJoint(it) else it }

    /** The last skeleton packed. */
    val tick: ByteArray = buffer.array()

    fun check(points: FloatArray?) {
        if (points == null || points.size == axes * joints.size || points.size == XYZ * joints.size) return
        throw GestletException("Got ${points.size} numbers, but the model reads $axes for each of $joints.")
    }

    fun pack(points: FloatArray?) {
        tick.fill(0) // a missing joint is all zeros
        if (points == null || points.all { it == 0f }) return // some trackers give zeros for nobody
        val givenAxes = points.size / joints.size
        for (joint in joints.indices) {
            val source = sourceJoints[joint] * givenAxes
            if (!isPresent(points, source)) continue
            for (axis in 0 until axes) put(joint, axis, points[source + axis])
            if (mirrored) put(joint, 0, -points[source])
            put(joint, axes, 1f)
        }
    }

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
