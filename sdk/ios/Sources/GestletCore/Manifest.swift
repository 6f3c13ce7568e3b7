/// A bundle's manifest.json.
///
/// Unknown keys are passed over at every depth, so the format can gain optional ones.
public struct Manifest: Decodable {
    public struct Skeleton: Decodable {
        public let joints: [String]
    }

    public struct Input: Decodable {
        public let kind: String
        public let size: Int?
        public let colour: Bool?
        public let flow: Bool?
        public let axes: Int?
        public let skeleton: Skeleton?
        /// For each of a body's 25 joints, the MediaPipe points whose mean it is.
        public let body_sources: [[Int]]?
    }

    public struct Timing: Decodable {
        public let interval_s: Double
        public let frames: Int
        public let hop: Int
    }

    public struct Format: Decodable {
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
    public let formats: [String: Format]
    /// Each file's SHA-256, by its path in the bundle.
    public let files: [String: String]
    private let outputs: [String]?

    /// The names of all the graph's outputs, in order, for a runtime whose files do not hold them.
    public var outputNames: [String] { outputs ?? GraphOutputs.names }

    public var isVideo: Bool { input.kind == "video" }
    public var size: Int { input.size ?? 0 }
    public var colour: Bool { input.colour == true }
    public var axes: Int { input.axes ?? 0 }
    public var joints: [String] { input.skeleton?.joints ?? [] }

    /// The shape of the graph's `step` input: bytes for video, floats for keypoints.
    public var stepShape: [Int] {
        guard isVideo else { return [1, timing.frames, joints.count, axes + 1] }
        return colour ? [1, timing.frames, size, size, rgbChannels] : [1, timing.frames, size, size]
    }

    static let formatVersion = 2

    /// These keep a damaged manifest from taking all the memory.
    private enum Limits {
        static let size = 16...1024
        static let axes = 2...3
        static let joints = 1...1024
        static let frames = 1...256
        static let stateSize = 1...(1 << 26)
        static let shortestIntervalS = 0.001
    }

    var isValid: Bool {
        isInputValid
            && isTimingValid
            && labels.count > 1
            && Limits.stateSize.contains(state_size)
            && GraphOutputs.names.allSatisfy(outputNames.contains)
    }

    private var isInputValid: Bool {
        if isVideo { return Limits.size.contains(size) }
        return Limits.axes.contains(axes) && Limits.joints.contains(joints.count)
    }

    private var isTimingValid: Bool {
        Limits.frames.contains(timing.frames)
            && (1...timing.frames).contains(timing.hop)
            && timing.interval_s >= Limits.shortestIntervalS
    }
}
