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
    /// Set once per gesture; for a held pose, as it forms.
    public let event: Event?
    /// The event of the pose that is still being held.
    public let held: Event?
    /// Set once, when a hold ends. Its `timeS` is now, and its `endS` is when the pose was last seen.
    public let released: Event?
    public let labels: [String]
    /// The latest probability of each of `labels`, `none` first.
    public let scores: [Float]
}
