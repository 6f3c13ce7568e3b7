import Foundation

/// Serves one stream. It is `Sendable` so that it can be handed to the camera's queue, but it has no lock:
/// calls are synchronous, and must come from one queue at a time.
public final class Recognizer: @unchecked Sendable {
    /// For so long, a clip's last frame is shown again.
    private static let clipTailS = 0.7

    public let manifest: Manifest

    private let bundle: ModelBundle
    private let backend: Backend
    private let options: Options
    private let teacher: Teacher
    private let stepper: Stepper
    private let pipeline: Pipeline
    private var resizer: Resizer
    private var packer: SkeletonPacker

    // Each is loaded when a frame first needs it. The second follows hands that the model does not read.
    private var tracker: Tracker?
    private var extraHands: Tracker?
    private var extraHandsClock = FrameClock(intervalS: taughtTickS)
    private var lastS = 0.0

    /// For benchmarks: is told how long each stage of a push took. Without it, nothing is timed.
    /// The stages are `clock`, `resize` or `tracker`, `model` and `trigger`.
    public var onStage: ((_ stage: String, _ duration: Duration) -> Void)? {
        get { pipeline.onStage }
        set { pipeline.onStage = newValue }
    }

    /// The gestures that it knows: the trained ones, and then the taught ones.
    public var labels: [String] { Array(teacher.labels.dropFirst()) }
    public var taught: [TaughtGesture] { teacher.gestures }

    public init(bundle: ModelBundle, backend: Backend, options: Options = Options()) throws {
        manifest = bundle.manifest
        guard (0...2).contains(options.hands), options.hands == 0 || manifest.trackedHands == 0 else {
            throw GestletError("hands must be 0, 1 or 2, and 0 for a bundle that tracks hands already.")
        }
        try options.region?.check()
        let settings = try manifest.trigger.at(sensitivity: options.sensitivity)
        self.bundle = bundle
        self.backend = backend
        self.options = options
        teacher = try Teacher(bundle: bundle, backend: backend, options: options)
        stepper = try Stepper(bundle: bundle, backend: backend, dozes: true)
        pipeline = Pipeline(
            labels: manifest.labels, intervalS: manifest.timing.interval_s, settings: settings, model: stepper,
            allowed: options.labels)
        resizer = Resizer(size: manifest.size, colour: manifest.colour)
        packer = SkeletonPacker(manifest: manifest)
    }

    /// Takes the next frame. The caller may reuse its memory afterwards.
    public func push(_ plane: Plane, timeS: Double) throws -> FrameResult {
        let picture = try Picture(plane, mirrored: options.mirrored, region: options.region)
        if manifest.isVideo {
            try feedSquare(of: picture, timeS: timeS)
        } else {
            try feedTrackedPoints(of: picture, timeS: timeS)
        }
        let extraCount = options.hands == 0 && manifest.isVideo && teacher.hasExamples ? 2 : options.hands
        if extraCount > 0 { try followExtraHands(count: extraCount, in: picture, timeS: timeS) }
        return try finish(timeS)
    }

    /// Takes 2 or 3 upright coordinates a joint, in the order of `manifest.joints`.
    /// A missing joint is NaN, and nil means that nobody is in view.
    public func pushKeypoints(_ points: [Float]?, timeS: Double) throws -> FrameResult {
        guard !manifest.isVideo else { throw GestletError("This bundle reads video, not keypoints. Use push.") }
        guard options.region == nil else { throw GestletError("Keypoints come without a picture. Leave out region.") }
        try packer.check(points)
        let filled = try pipeline.advance(timeS)
        if filled > 0 { packer.pack(points, mirrored: options.mirrored) }
        try pipeline.feed(packer.tick, filled: filled)
        return try finish(timeS)
    }

    /// Adds the last `seconds` that were pushed as one example of a gesture, which can fire from then on.
    /// Without `held`, the example tells whether it is a held pose. Throws `BadExampleError` if it is refused.
    @discardableResult
    public func teach(_ label: String, seconds: Double = 3, held: Bool? = nil) throws -> TaughtGesture {
        guard !manifest.isVideo || extraHands != nil else {
            throw GestletError("This bundle reads video, so no hand has been followed. Load it with hands: 2.")
        }
        return try teacher.teach(label, seconds: seconds, held: held)
    }

    /// Removes all taught examples of a gesture.
    public func forget(_ label: String) throws { try teacher.forget(label) }

    /// Writes what was taught to a .json file, whole or not at all. `Options.taught` loads it.
    public func save(to file: URL) throws { try teacher.save(to: file) }

    /// Names the gesture in one trimmed clip, whose frames `pushClip` pushes. The stream so far is forgotten.
    public func classify(_ pushClip: (Recognizer) throws -> Void) throws -> Classification {
        reset()
        let votes = Votes(
            labels: manifest.labels, byBest: manifest.clip_fit == "best", mayBeNone: manifest.has_none_clips == true)
        pipeline.votes = votes
        teacher.startClip()
        defer {
            pipeline.votes = nil
            reset()
        }
        try pushClip(self)
        guard pipeline.hasStarted else { throw GestletError("The clip has no frames. Push them inside the closure.") }
        try repeatLastFrame(for: Self.clipTailS + Double(manifest.timing.frames) * manifest.timing.interval_s)
        return teacher.answer(trained: votes.answer())
    }

    /// Ends any hold now, as when the camera stops, and returns what `FrameResult.released` would have held.
    public func release() -> Event? { teacher.release(trained: pipeline.release()) }

    /// Forgets the stream so far, and any hold with it.
    public func reset() {
        pipeline.reset()
        extraHandsClock.reset()
        teacher.reset()
    }

    private func feedSquare(of picture: Picture, timeS: Double) throws {
        let filled = try pipeline.advance(timeS)
        if filled > 0 && !stepper.canSkip(filled) { pipeline.timed("resize") { resizer.resize(picture) } }
        try pipeline.feed(resizer.square, filled: filled)
    }

    private func feedTrackedPoints(of picture: Picture, timeS: Double) throws {
        let tracker = try self.tracker ?? Tracker(of: bundle, backend: backend)
        self.tracker = tracker
        let filled = try pipeline.advance(timeS)
        if pipeline.startedStream { tracker.reset() }
        if filled > 0 {
            try pipeline.timed("tracker") { try tracker.track(picture, timeS: timeS) }
            let side = manifest.input.picture_side ?? 0
            let scale = side > 0 ? Float(side) / Float(max(picture.width, picture.height)) : 1
            packer.pack(tracker.points, mirrored: false, scale: scale)
        }
        try pipeline.feed(packer.tick, filled: filled)
    }

    private func followExtraHands(count: Int, in picture: Picture, timeS: Double) throws {
        let hands = try extraHands ?? Tracker(hands: count, backend: backend)
        extraHands = hands
        let (filled, startsStream) = try extraHandsClock.advance(timeS)
        if startsStream { hands.reset() }
        if filled > 0 { try hands.track(picture, timeS: timeS) }
    }

    private func repeatLastFrame(for seconds: Double) throws {
        let endS = lastS + seconds
        while lastS < endS {
            let timeS = lastS + taughtTickS / 2
            let filled = try pipeline.advance(timeS)
            if manifest.isVideo {
                try pipeline.feed(resizer.square, filled: filled)
            } else {
                try pipeline.feed(packer.tick, filled: filled)
            }
            _ = try finish(timeS)
        }
    }

    private func finish(_ timeS: Double) throws -> FrameResult {
        lastS = timeS
        var result = pipeline.result
        if !manifest.isVideo {
            teacher.take(packer)
            result = try teacher.join(result, timeS: timeS)
        } else if let extraHands {
            teacher.take(extraHands.hands)
            result = try teacher.join(result, timeS: timeS)
        }
        result.hands = (extraHands ?? tracker)?.hands ?? []
        result.points = tracker?.points
        return result
    }
}
