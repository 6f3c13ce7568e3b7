package dev.gestlet

import com.google.mediapipe.tasks.vision.handlandmarker.HandLandmarkerResult
import com.google.mediapipe.tasks.vision.poselandmarker.PoseLandmarkerResult

/** Feeds a keypoint bundle from MediaPipe Tasks, which reports usage to Google: see docs/privacy.md. */
class MediaPipeAdapter(private val recognizer: Recognizer) {
    private val landmarks = Landmarks(recognizer.bundle)

    /** The results must come from an upright picture of [width] by [height]. */
    fun push(
        timeS: Double,
        width: Int,
        height: Int,
        hands: HandLandmarkerResult? = null,
        pose: PoseLandmarkerResult? = null,
    ): Result {
        landmarks.begin(width, height)
        if (hands != null) addHands(hands)
        if (pose != null) addBody(pose)
        return recognizer.pushKeypoints(landmarks.finish(), timeS)
    }

    private fun addHands(hands: HandLandmarkerResult) {
        for (hand in hands.landmarks().indices) {
            val isRight = hands.handedness()[hand][0].categoryName() == "Right"
            val firstJoint = landmarks.claimHand(isRight)
            if (firstJoint < 0) return
            val points = hands.landmarks()[hand]
            for (index in points.indices) {
                val point = points[index]
                landmarks.setHandPoint(firstJoint + index, point.x(), point.y(), point.z())
            }
        }
    }

    private fun addBody(pose: PoseLandmarkerResult) {
        val points = pose.landmarks().firstOrNull() ?: return
        for (index in points.indices) {
            val point = points[index]
            landmarks.setBodyPoint(index, point.x(), point.y(), point.z(), point.visibility().orElse(1f))
        }
    }
}
