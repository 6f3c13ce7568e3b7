public struct Options {
    /// Whether the upright frames, or the keypoints, are mirror images of what the model was trained on.
    public var mirrored: Bool
    /// From 0 (fewer false events) to 1 (fewer misses); 0.5 is as trained.
    public var sensitivity: Double
    /// The gestures that may fire; by default, all.
    public var labels: Set<String>?

    public init(mirrored: Bool = false, sensitivity: Double = 0.5, labels: Set<String>? = nil) {
        (self.mirrored, self.sensitivity, self.labels) = (mirrored, sensitivity, labels)
    }
}

/// One gesture. Times are on the caller's clock; the start and end are the model's estimates.
public struct Event: Sendable {
    public let label: String
    public let score: Float
    public let timeS: Double, startS: Double, endS: Double
}

/// The answer to one frame.
public struct FrameResult: Sendable {
    public let event: Event?
    public let labels: [String]
    /// The latest probability of each of `labels`, `none` first.
    public let scores: [Float]
}

/// Serves one stream. Calls are synchronous; make them from one queue at a time.
public final class Recognizer {
    public let manifest: Manifest
    private let options: Options, order: [Int]
    private var clock: FrameClock, trigger: Trigger, resizer: Resizer, stepper: Stepper
    private var skeleton: [Float], scores: [Float]
    private var beganS = 0.0

    public init(bundle: ModelBundle, engine: Engine, options: Options = Options()) throws {
        let manifest = bundle.manifest, joints = bundle.manifest.joints
        if let unknown = options.labels?.subtracting(manifest.labels).first {
            throw GestletError("The bundle has no gesture \(unknown); it has \(manifest.labels.dropFirst()).")
        }
        (self.manifest, self.options) = (manifest, options)
        order = joints.indices.map { joint in
            let twin = joints[joint].split(separator: "left", omittingEmptySubsequences: false).map { $0.replacing("right", with: "left") }
            return options.mirrored ? joints.firstIndex(of: twin.joined(separator: "right")) ?? joint : joint
        }
        clock = FrameClock(intervalS: manifest.timing.interval_s)
        trigger = Trigger(try manifest.trigger.at(sensitivity: options.sensitivity), classes: manifest.labels.count)
        resizer = Resizer(size: manifest.size, mirrored: options.mirrored, colour: manifest.colour)
        stepper = Stepper(engine: engine, manifest: manifest)
        skeleton = Array(repeating: 0, count: joints.count * (manifest.axes + 1))
        scores = []
    }

    /// Takes the next frame. The caller may reuse its memory afterwards.
    public func push(_ plane: Plane, timeS: Double) throws -> FrameResult {
        guard manifest.isVideo else { throw GestletError("This bundle reads keypoints, not frames. Use pushKeypoints.") }
        let filled = try advance(timeS)
        if filled > 0 { resizer.resize(plane) }
        return try resizer.square.withUnsafeBytes { try feed($0, filled, timeS) }
    }

    /// Takes 2 or 3 upright coordinates a joint, in the order of `manifest.joints`; NaN where missing, nil for nobody.
    public func pushKeypoints(_ points: [Float]?, timeS: Double) throws -> FrameResult {
        guard !manifest.isVideo else { throw GestletError("This bundle reads video, not keypoints. Use push.") }
        let (axes, given) = (manifest.axes, points ?? [])
        guard points == nil || given.count == axes * order.count || given.count == 3 * order.count else {
            throw GestletError("Got \(given.count) numbers, but the model reads \(axes) for each of \(manifest.joints).")
        }
        let filled = try advance(timeS)
        let somebody = given.contains { $0 != 0 }
        for joint in order.indices {
            let (first, target) = (order[joint] * given.count / order.count, joint * (axes + 1))
            let present = somebody && (first..<first + axes).allSatisfy { given[$0].isFinite }
            for axis in 0..<axes { skeleton[target + axis] = present ? given[first + axis] : 0 }
            skeleton[target] *= options.mirrored ? -1 : 1
            skeleton[target + axes] = present ? 1 : 0
        }
        return try skeleton.withUnsafeBytes { try feed($0, filled, timeS) }
    }

    /// Forgets the stream so far.
    public func reset() { clock.reset() }

    private func advance(_ timeS: Double) throws -> Int {
        let (filled, fresh) = try clock.advance(timeS)
        if fresh {
            stepper.reset()
            trigger.reset()
            (scores, beganS) = (manifest.labels.indices.map { $0 == 0 ? 1 : 0 }, timeS)
        }
        return filled
    }

    private func feed(_ data: UnsafeRawBufferPointer, _ filled: Int, _ timeS: Double) throws -> FrameResult {
        var event: Event?
        for _ in 0..<filled where try stepper.tick(data) {
            scores.replaceSubrange(scores.indices, with: stepper.outputs[0])
            guard let index = trigger.update(scores, timeS: timeS), options.labels?.contains(manifest.labels[index]) != false else { continue }
            let startS = max(timeS - Double(max(stepper.outputs[2][0], 0)), beganS)
            let endS = max(timeS - Double(max(stepper.outputs[2][1], 0)), startS)
            event = Event(label: manifest.labels[index], score: scores[index], timeS: timeS, startS: startS, endS: endS)
        }
        return FrameResult(event: event, labels: manifest.labels, scores: scores)
    }
}
