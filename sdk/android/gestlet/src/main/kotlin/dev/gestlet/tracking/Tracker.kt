package dev.gestlet.tracking

import dev.gestlet.Backend
import dev.gestlet.Bundle
import dev.gestlet.GestletException
import dev.gestlet.GraphFolder
import dev.gestlet.HAND_JOINTS
import dev.gestlet.Hand
import dev.gestlet.Picture
import dev.gestlet.XYZ

/** Joins the followers of a body and of hands into one skeleton. */
internal class Tracker(
    private val bodyGraphs: LoadedGraphs?,
    bodySources: List<IntArray>,
    private val handGraphs: LoadedGraphs?,
    handCount: Int,
) : AutoCloseable {
    private val body = bodyGraphs?.let { BodyFollower(it, bodySources) }
    private val follower = handGraphs?.let { HandFollower(it, handCount) }
    private val steadyHands = Array(handCount) { SteadyHand() }

    /** The body's joints and then each hand's, with NaN where missing. */
    val points = FloatArray(XYZ * (bodySources.size + handCount * HAND_JOINTS))

    /** Those in the last frame. */
    val hands = ArrayList<Hand>(handCount)

    fun reset() {
        body?.reset()
        follower?.reset()
        steadyHands.forEach(SteadyHand::reset)
        hands.clear()
    }

    fun track(picture: Picture, timeS: Double) {
        points.fill(Float.NaN)
        body?.follow(picture, timeS)
        body?.points?.copyInto(points)
        hands.clear()
        (follower ?: return).follow(picture, timeS)
        for (slot in steadyHands.indices) {
            val joints = follower.points(slot)
            if (joints == null) {
                steadyHands[slot].reset()
                continue
            }
            joints.copyInto(points, points.size - (steadyHands.size - slot) * joints.size)
            hands.add(steadyHands[slot].update(joints, follower.isRight(slot), picture.width, picture.height, timeS))
        }
    }

    override fun close() {
        bodyGraphs?.close()
        handGraphs?.close()
    }

    companion object {
        fun ofHands(count: Int, backend: Backend) = Tracker(null, emptyList(), handGraphs(null, backend), count)

        fun ofBundle(bundle: Bundle, backend: Backend): Tracker {
            if (!bundle.tracksBody && bundle.trackedHands == 0) {
                throw GestletException("${bundle.name} was trained on keypoint files, so it has no tracker. Use pushKeypoints.")
            }
            val body = if (bundle.tracksBody) bodyGraphs(bundle, backend) else null
            val hands = if (bundle.trackedHands > 0) handGraphs(ownFolder(bundle, "hands", backend), backend) else null
            return Tracker(body, bundle.bodySources, hands, bundle.trackedHands)
        }

        private fun ownFolder(bundle: Bundle, part: String, backend: Backend): GraphFolder? {
            val path = "tracker/$part/${backend.name}"
            return if (bundle.has("$path/graphs.json")) GraphFolder(path, bundle::read) else null
        }

        private fun handGraphs(own: GraphFolder?, backend: Backend): LoadedGraphs {
            val folder = own ?: GraphFolder("tracking/hand_graphs/${backend.name}")
            return LoadedGraphs(folder, backend, Detections(HandFollower.DETECTIONS), Reading(HAND_JOINTS, 2))
        }

        private fun bodyGraphs(bundle: Bundle, backend: Backend): LoadedGraphs {
            val folder = ownFolder(bundle, "body", backend)
                ?: throw GestletException("${bundle.name} has no body tracker for ${backend.name}. Run `gestlet upgrade`.")
            return LoadedGraphs(folder, backend, Detections(1), Reading(BodyFollower.POINTS, BodyFollower.POINTS + 1))
        }
    }
}
