/// One gesture. Times are on the caller's clock; the start and end are the model's estimates.
public struct Event: Equatable, Sendable {
    public let label: String
    public let score: Float
    public internal(set) var timeS: Double
    public let startS: Double
    public internal(set) var endS: Double

    func at(_ timeS: Double, endS: Double) -> Event {
        Event(label: label, score: score, timeS: timeS, startS: startS, endS: endS)
    }
}

/// One hand in view.
public struct Hand: Sendable {
    public enum Side: String, Sendable {
        case left, right
    }

    /// x, y and depth of MediaPipe's 21 joints, in pixels of the upright picture. Not smoothed.
    public internal(set) var points = [Float](repeating: 0, count: xyz * handJoints)
    /// Which of the person's hands it is, if the upright picture is not a mirror image.
    public internal(set) var side = Side.right
    /// The index fingertip, smoothed: from 0 to 1 across the upright picture, and down it.
    public internal(set) var pointer = SIMD2<Float>.zero
    /// The gap between thumb and index finger, smoothed: 0 is closed, and 1 wide.
    public internal(set) var pinch: Float = 0
}

/// The answer to one trimmed clip.
public struct Classification: Sendable {
    public let label: String
    public let score: Float
    public let scores: [String: Float]
}

public struct TaughtGesture: Equatable, Sendable {
    public let label: String
    public let examples: Int
    public let held: Bool
}

/// The answer to one frame.
public struct FrameResult: Sendable {
    /// Set once per gesture; for a held pose, as it forms.
    public internal(set) var event: Event?
    /// The event of the pose that is still being held.
    public internal(set) var held: Event?
    /// Set once, when a hold ends. Its `timeS` is now, and its `endS` is when the pose was last seen.
    public internal(set) var released: Event?
    public let labels: [String]
    /// The latest probability of each of `labels`, `none` first.
    public internal(set) var scores: [Float]
    /// The hands last tracked, if the bundle tracks hands or the options ask for them.
    public internal(set) var hands: [Hand] = []
    /// x, y and depth of each joint last tracked, with NaN where missing, if the bundle has a tracker.
    public internal(set) var points: [Float]?

    init(labels: [String]) {
        self.labels = labels
        scores = labels.indices.map { $0 == noneIndex ? 1 : 0 }
    }
}
