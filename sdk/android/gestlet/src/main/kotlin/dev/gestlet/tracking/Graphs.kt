package dev.gestlet.tracking

import dev.gestlet.Backend
import dev.gestlet.GraphFolder
import dev.gestlet.Picture
import dev.gestlet.RGB_CHANNELS
import dev.gestlet.Tensor
import dev.gestlet.XYZ
import dev.gestlet.backToStart
import dev.gestlet.engine

/** What the landmark graph said about the last crop. */
class Reading(joints: Int, scoreCount: Int) {
    val points = FloatArray(XYZ * joints)

    /** The probability that a hand or body is there. Then that it is a right hand, or that each joint is visible. */
    val scores = FloatArray(scoreCount)
    val nextCrop = Crop()
    val presence get() = scores[0].toDouble()
}

/** What the detector found in the last window, best first. */
class Detections(count: Int) {
    val scores = FloatArray(count)
    val crops = Array(count) { Crop() }
}

/** The detector and the landmark graph, of hands or of bodies. Each reuses its answer. */
interface Graphs {
    fun detect(picture: Picture, window: Crop): Detections

    fun read(picture: Picture, crop: Crop): Reading
}

internal class LoadedGraphs(
    private val folder: GraphFolder,
    private val backend: Backend,
    private val detections: Detections,
    private val reading: Reading,
) : Graphs, AutoCloseable {
    private val count = detections.scores.size
    private val detector = CropGraph("detector", listOf(Tensor("scores", count), Tensor("crops", count, 4)))
    private val landmarks = CropGraph(
        "landmarks",
        listOf(Tensor("points", reading.points.size / XYZ, XYZ), Tensor("scores", reading.scores.size), Tensor("next_crop", 1, 4)),
    )

    override fun detect(picture: Picture, window: Crop): Detections {
        val (scores, crops) = detector.run(picture, window)
        scores.read(detections.scores)
        for (row in 0 until count) detections.crops[row].read(crops, row).round()
        return detections
    }

    override fun read(picture: Picture, crop: Crop): Reading {
        val (points, scores, nextCrop) = landmarks.run(picture, crop)
        points.read(reading.points)
        scores.read(reading.scores)
        reading.nextCrop.read(nextCrop, 0)
        return reading
    }

    override fun close() {
        detector.engine.close()
        landmarks.engine.close()
    }

    private inner class CropGraph(name: String, private val outputs: List<Tensor>) {
        private val size = folder.size(name)
        private val sampler = Sampler(size)
        private val rgb = ByteArray(size * size * RGB_CHANNELS)
        private val pixels = Tensor("pixels", 1, size, size, RGB_CHANNELS, holdsBytes = true)
        private val place = Tensor("crop", 1, 4)
        val engine = backend.engine(folder.file(name, outputs.map { it.name }), listOf(pixels, place), outputs)

        fun run(picture: Picture, crop: Crop): List<Tensor> {
            sampler.rgb(picture, crop, rgb)
            pixels.bytes.put(rgb).backToStart()
            crop.write(place)
            engine.run()
            return outputs
        }
    }
}
