/// A bundle's manifest.json.
///
/// Unknown keys are passed over at every depth, so the format can gain optional ones.
public struct Manifest: Decodable, Sendable {
    public struct Skeleton: Decodable, Sendable {
        public let joints: [String]
    }

    public struct Tracking: Decodable, Sendable {
        public let body: Bool?
        public let hands: Int?
    }

    public struct Input: Decodable, Sendable {
        public let kind: String
        public let size: Int?
        public let colour: Bool?
        public let flow: Bool?
        public let axes: Int?
        public let skeleton: Skeleton?
        /// For each of a body's 25 joints, the MediaPipe points whose mean it is.
        public let body_sources: [[Int]]?
        /// What its tracker follows. It has none if it reads video, or was trained on keypoint files.
        public let tracking: Tracking?
        /// If given, tracked points are scaled as if the picture's longer side had this length.
        public let picture_side: Int?
        /// Whether the order of its two hands does not matter, so that one alone will do.
        public let any_hands: Bool?
    }

    public struct Timing: Decodable, Sendable {
        public let interval_s: Double
        public let frames: Int
        public let hop: Int
    }

    public struct Format: Decodable, Sendable {
        public let path: String
        public let precision: String
        public let made_with: String
    }

    public let model: String
    /// `none` first, then the gestures, in the order of the scores.
    public let labels: [String]
    public let input: Input
    public let timing: Timing
    public let trigger: TriggerSettings
    public let state_size: Int
    public let has_none_clips: Bool?
    public let clip_fit: String?
    public let formats: [String: Format]
    /// Each file's SHA-256, by its path in the bundle.
    public let files: [String: String]
    private let outputs: [String]?

    public var isVideo: Bool { input.kind == "video" }
    public var size: Int { input.size ?? 0 }
    public var colour: Bool { input.colour == true }
    public var axes: Int { input.axes ?? 0 }
    public var joints: [String] { input.skeleton?.joints ?? [] }
    public var trackedHands: Int { input.tracking?.hands ?? 0 }
    public var tracksBody: Bool { input.tracking?.body == true }

    /// The shape of the graph's `step` input: bytes for video, floats for keypoints.
    public var stepShape: [Int] {
        guard isVideo else { return [1, timing.frames, joints.count, axes + 1] }
        return colour ? [1, timing.frames, size, size, rgbChannels] : [1, timing.frames, size, size]
    }

    static let formatVersion = 2
    /// A graph may have more, in any order.
    private static let neededOutputs = ["scores", "clip_scores", "ago_s", "next_past"]

    /// These keep a damaged manifest from taking all the memory.
    private enum Limits {
        static let size = 16...1024
        static let axes = 2...3
        static let joints = 1...1024
        static let hands = 0...2
        static let bodyPoints = 0..<BodyFollower.pointCount
        static let frames = 1...256
        static let stateSize = 1...(1 << 26)
        static let shortestIntervalS = 0.001
    }

    var isValid: Bool {
        isInputValid
            && isTimingValid
            && !labels.isEmpty
            && (trigger.held ?? []).allSatisfy(labels.indices.contains)
            && Limits.stateSize.contains(state_size)
            && Self.neededOutputs.allSatisfy { outputs?.contains($0) ?? true }
    }

    private var isInputValid: Bool {
        if isVideo { return Limits.size.contains(size) }
        return Limits.axes.contains(axes)
            && Limits.joints.contains(joints.count)
            && Limits.hands.contains(trackedHands)
            && (input.body_sources ?? []).joined().allSatisfy(Limits.bodyPoints.contains)
    }

    private var isTimingValid: Bool {
        Limits.frames.contains(timing.frames)
            && (1...timing.frames).contains(timing.hop)
            && timing.interval_s >= Limits.shortestIntervalS
    }
}
