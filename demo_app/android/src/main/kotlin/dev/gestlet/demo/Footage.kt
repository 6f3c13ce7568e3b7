package dev.gestlet.demo

import dev.gestlet.Bundle
import dev.gestlet.Recognizer
import java.nio.ByteBuffer
import kotlin.math.PI
import kotlin.math.sin

/** Made-up input to time a bundle on: one second of frames or skeletons, over and over. */
class Footage(private val bundle: Bundle) {
    val name = if (bundle.isVideo) "made-up 640x480 luma at 30 fps" else "made-up keypoints at 30 fps"

    private val frames = List(FPS, ::movingBar)
    private val skeletons = List(FPS, ::swayingSkeleton)

    /** Pushes the frame with this number, at its own time. */
    fun push(recognizer: Recognizer, index: Int) {
        val timeS = index.toDouble() / FPS
        if (bundle.isVideo) {
            recognizer.push(frames[index % FPS], WIDTH, HEIGHT, timeS)
        } else {
            recognizer.pushKeypoints(skeletons[index % FPS], timeS)
        }
    }

    /** A bright bar that swings across a dark, striped room. The cost hardly depends on the picture. */
    private fun movingBar(index: Int): ByteBuffer {
        val luma = ByteArray(WIDTH * HEIGHT) { at -> (ROOM_LEVEL + at % STRIPE_WIDTH).toByte() }
        val swing = sin(2 * PI * index / FPS)
        val left = (WIDTH / 2 + WIDTH / 3 * swing).toInt()
        for (row in HEIGHT / 3 until HEIGHT) {
            val start = row * WIDTH + left
            luma.fill(BAR_LEVEL.toByte(), start, start + BAR_WIDTH)
        }
        return ByteBuffer.allocateDirect(luma.size).put(luma)
    }

    private fun swayingSkeleton(index: Int) = FloatArray(3 * bundle.joints.size) { coordinate ->
        val place = sin(2f * coordinate)
        val sway = 0.1f * sin(index / 5f + coordinate)
        place + sway
    }

    companion object {
        // The video that every platform's cost is given for.
        const val FPS = 30
        private const val WIDTH = 640
        private const val HEIGHT = 480

        private const val ROOM_LEVEL = 40
        private const val STRIPE_WIDTH = 61
        private const val BAR_LEVEL = 200
        private const val BAR_WIDTH = 60
    }
}
