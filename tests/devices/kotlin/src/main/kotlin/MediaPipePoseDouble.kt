// What the MediaPipe adapter calls of a body's result, so that it can be compiled.
package com.google.mediapipe.tasks.vision.poselandmarker

import com.google.mediapipe.tasks.vision.handlandmarker.Landmark

interface PoseLandmarkerResult {
    fun landmarks(): List<List<Landmark>>
}
