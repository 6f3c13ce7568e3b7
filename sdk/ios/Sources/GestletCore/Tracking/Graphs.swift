/// What the landmark graph said about a crop.
public struct Reading {
    var points: [Float]
    /// The probability that a hand or body is there. Then that it is a right hand, or that each joint is visible.
    var scores: [Float]
    var nextCrop: Crop

    var presence: Double { Double(scores[0]) }

    public init(points: [Float], scores: [Float], nextCrop: Crop) {
        self.points = points
        self.scores = scores
        self.nextCrop = nextCrop
    }
}

public typealias Detection = (score: Double, crop: Crop)

/// The detector and the landmark graph, of hands or of bodies.
public protocol Graphs: AnyObject {
    /// Best first.
    func detect(_ picture: Picture, window: Crop) throws -> [Detection]

    func read(_ picture: Picture, crop: Crop) throws -> Reading
}

/// It reuses the arrays of its answers, which allocates nothing if the caller has let go of the last ones.
final class LoadedGraphs: Graphs {
    private let detector, landmarks: CropGraph
    private var detections: [Detection]
    private var reading: Reading

    init(_ folder: GraphFolder, detections count: Int, joints: Int, scores: Int) throws {
        detector = try CropGraph("detector", in: folder, [Tensor("scores", [count]), Tensor("crops", [count, 4])])
        let outputs = [Tensor("points", [joints, xyz]), Tensor("scores", [scores]), Tensor("next_crop", [1, 4])]
        landmarks = try CropGraph("landmarks", in: folder, outputs)
        detections = Array(repeating: (0, .zero), count: count)
        reading = Reading(points: Array(outputs[0].floats), scores: Array(outputs[1].floats), nextCrop: .zero)
    }

    func detect(_ picture: Picture, window: Crop) throws -> [Detection] {
        let outputs = try detector.run(picture, crop: window)
        for row in detections.indices {
            detections[row] = (Double(outputs[0][row]), Crop(outputs[1], row: row).rounded)
        }
        return detections
    }

    func read(_ picture: Picture, crop: Crop) throws -> Reading {
        let outputs = try landmarks.run(picture, crop: crop)
        outputs[0].read(into: &reading.points)
        outputs[1].read(into: &reading.scores)
        reading.nextCrop = Crop(outputs[2], row: 0)
        return reading
    }
}

/// A graph that takes a crop's pixels and its place.
private final class CropGraph {
    private let pixels: Tensor
    private let place = Tensor("crop", [1, 4])
    private let outputs: [Tensor]
    private let engine: Engine
    private var sampler: Sampler

    init(_ name: String, in folder: GraphFolder, _ outputs: [Tensor]) throws {
        let size = try folder.size(name)
        self.outputs = outputs
        sampler = Sampler(size: size)
        pixels = Tensor("pixels", [1, size, size, rgbChannels], holdsBytes: true)
        engine = try folder.open(name).bind(inputs: [pixels, place], outputs: outputs)
    }

    func run(_ picture: Picture, crop: Crop) throws -> [Tensor] {
        sampler.rgb(picture, crop: crop, into: pixels.bytes)
        crop.write(to: place)
        try engine.run()
        return outputs
    }
}
