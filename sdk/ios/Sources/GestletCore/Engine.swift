/// A runtime for a bundle's graph.
public protocol Engine: AnyObject {
    /// `step` holds bytes for video, and floats for keypoints.
    func run(step: UnsafeRawBufferPointer, past: [Float], outputs: inout GraphOutputs) throws
}

/// The outputs that the host reads, allocated once. A graph may have more, in any order.
public struct GraphOutputs {
    /// In the order that holds if a manifest gives none.
    public static let names = ["scores", "clip_scores", "ago_s", "next_past"]

    public internal(set) var scores: [Float]
    public internal(set) var clipScores: [Float]
    /// Seconds since the gesture's start, and since its end.
    public internal(set) var agoS: [Float]
    public internal(set) var nextPast: [Float]

    init(manifest: Manifest) {
        scores = Array(repeating: 0, count: manifest.labels.count)
        clipScores = Array(repeating: 0, count: manifest.labels.count)
        agoS = [0, 0]
        nextPast = Array(repeating: 0, count: manifest.state_size)
    }

    /// Gives `copy` each output's name in the graph, and the array of the right size to fill.
    public mutating func fill(_ copy: (_ name: String, _ values: inout [Float]) throws -> Void) rethrows {
        try copy("scores", &scores)
        try copy("clip_scores", &clipScores)
        try copy("ago_s", &agoS)
        try copy("next_past", &nextPast)
    }
}

extension Array where Element: Numeric {
    /// In place, without a new allocation.
    mutating func fillWithZeros() {
        withUnsafeMutableBufferPointer { $0.update(repeating: 0) }
    }
}
