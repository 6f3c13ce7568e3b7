/// A runtime for a bundle's graph.
public protocol Engine: AnyObject {
    /// `step` holds bytes for video, and floats for keypoints. `outputs` comes with its sizes set, in the graph's order:
    /// `scores`, `clip_scores`, `ago_s` and `next_past`.
    func run(step: UnsafeRawBufferPointer, past: [Float], outputs: inout [[Float]]) throws
}

/// Gathers ticks into steps, and carries the graph's state from one step to the next.
public struct Stepper {
    public static let outputNames = ["scores", "clip_scores", "ago_s", "next_past"]

    /// The last step's, in the order of `outputNames`.
    public private(set) var outputs: [[Float]]
    private let engine: Engine, timing: Manifest.Timing
    private var window: [UInt8], past: [Float]
    private var filled = 0

    public init(engine: Engine, manifest: Manifest) {
        (self.engine, timing, past) = (engine, manifest.timing, Array(repeating: 0, count: manifest.state_size))
        window = Array(repeating: 0, count: manifest.stepShape.reduce(manifest.isVideo ? 1 : 4, *))
        outputs = [manifest.labels.count, manifest.labels.count, 2, manifest.state_size].map { Array(repeating: 0, count: $0) }
    }

    public mutating func reset() {
        filled = 0
        past.withUnsafeMutableBufferPointer { $0.update(repeating: 0) }
    }

    /// Adds one tick, and returns whether a step ran.
    public mutating func tick(_ data: UnsafeRawBufferPointer) throws -> Bool {
        let start = filled * data.count
        window.replaceSubrange(start..<start + data.count, with: data)
        filled += 1
        if filled < timing.frames { return false }
        filled -= timing.hop
        try window.withUnsafeBytes { try engine.run(step: $0, past: past, outputs: &outputs) }
        swap(&past, &outputs[3])
        let shared = timing.hop * data.count
        window.withUnsafeMutableBytes { $0.copyMemory(from: UnsafeRawBufferPointer(rebasing: $0[shared...])) }
        return true
    }
}
