// What the MediaPipe adapter calls of a hand's result, so that it can be compiled.
package com.google.mediapipe.tasks.vision.handlandmarker

import java.util.Optional

interface Landmark {
    fun x(): Float

    fun y(): Float

    fun z(): Float

    fun visibility(): Optional<Float>
}

interface Category {
    fun categoryName(): String
}

interface HandLandmarkerResult {
    fun landmarks(): List<List<Landmark>>

    fun handedness(): List<List<Category>>
}
