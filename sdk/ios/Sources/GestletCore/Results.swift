/// One gesture. Times are on the caller's clock; the start and end are the model's estimates.
public struct Event: Sendable {
    public let label: String
    public let score: Float
    public let timeS: Double
    public let startS: Double
    public let endS: Double
}

/// The answer to one frame.
public struct FrameResult: Sendable {
    public let event: Event?
    public let labels: [String]
    /// The latest probability of each of `labels`, `none` first.
    public let scores: [Float]
}
