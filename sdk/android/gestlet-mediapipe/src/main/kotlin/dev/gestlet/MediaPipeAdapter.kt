package dev.gestlet

import com.google.mediapipe.tasks.vision.handlandmarker.HandLandmarkerResult
import com.google.mediapipe.tasks.vision.poselandmarker.PoseLandmarkerResult

/** Feeds a keypoint bundle from MediaPipe Tasks. That library reports usage to Google; see docs/privacy.md. */
class MediaPipeAdapter(private val recognizer: Recognizer) {
    private val landmarks = Landmarks(recognizer.bundle)

    /** The results must come from an upright picture of [width] by [height]. */
    fun push(timeS: Double, width: Int, height: Int, hands: HandLandmarkerResult? = null, pose: PoseLandmarkerResult? = null): Result {
        landmarks.begin(width, height)
        for (hand in 0 until (hands?.landmarks()?.size ?: 0)) {
            val first = landmarks.claimHand(hands!!.handedness()[hand][0].categoryName() == "Right")
            val marks = hands.landmarks()[hand]
            if (first >= 0) for (at in marks.indices) landmarks.setHandPoint(first + at, marks[at].x(), marks[at].y(), marks[at].z())
        }
        val marks = pose?.landmarks()?.firstOrNull().orEmpty()
        for (at in marks.indices) landmarks.setBodyPoint(at, marks[at].x(), marks[at].y(), marks[at].z(), marks[at].visibility().orElse(1f))
        return recognizer.pushKeypoints(landmarks.finish(), timeS)
    }
}
