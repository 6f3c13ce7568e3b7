public struct Options {
    /// Whether the upright frames or keypoints are mirror images of what the model was trained on.
    public var mirrored: Bool
    /// From 0 (fewer false events) to 1 (fewer misses); 0.5 is as trained.
    public var sensitivity: Double
    /// The gestures that may fire; by default, all.
    public var labels: Set<String>?

    public init(mirrored: Bool = false, sensitivity: Double = 0.5, labels: Set<String>? = nil) {
        self.mirrored = mirrored
        self.sensitivity = sensitivity
        self.labels = labels
    }
}

/// Serves one stream. Calls are synchronous; make them from one queue at a time.
public final class Recognizer {
    public let manifest: Manifest
    /// For benchmarks: is told how long each stage of a push took. Without it, nothing is timed.
    /// The stages are `clock`, `resize`, `model` and `trigger`.
    public var onStage: ((_ stage: String, _ duration: Duration) -> Void)?

    private var clock: FrameClock
    private var resizer: Resizer
    private var packer: SkeletonPacker
    private var stepper: Stepper
    private var trigger: Trigger
    private var scores: [Float]
    private var held: Event?
    private var released: Event?
    private var streamBeganS = 0.0
    private var nowS = 0.0

    public init(bundle: ModelBundle, engine: Engine, options: Options = Options()) throws {
        let manifest = bundle.manifest
        if let unknown = options.labels?.subtracting(manifest.labels).first {
            throw GestletError(
                "The bundle has no gesture \(unknown); it has \(manifest.labels.dropFirst()).")
        }
        let triggerSettings = try manifest.trigger.at(sensitivity: options.sensitivity)
        self.manifest = manifest
        let muted = manifest.labels.indices.filter { options.labels?.contains(manifest.labels[$0]) == false }
        clock = FrameClock(intervalS: manifest.timing.interval_s)
        resizer = Resizer(size: manifest.size, mirrored: options.mirrored, colour: manifest.colour)
        packer = SkeletonPacker(manifest: manifest, mirrored: options.mirrored)
        stepper = Stepper(engine: engine, manifest: manifest, dozes: true)
        trigger = Trigger(triggerSettings, classes: manifest.labels.count, muted: Set(muted))
        scores = Array(repeating: 0, count: manifest.labels.count)
    }

    /// Takes the next frame. The caller may reuse its memory afterwards.
    public func push(_ plane: Plane, timeS: Double) throws -> FrameResult {
        guard manifest.isVideo else {
            throw GestletError("This bundle reads keypoints, not frames. Use pushKeypoints.")
        }
        let filled = try advance(timeS)
        if filled > 0 && !stepper.canSkip(filled) {
            timed("resize") { resizer.resize(plane) }
        }
        return try resizer.square.withUnsafeBytes { try feed($0, filled: filled, timeS: timeS) }
    }

    /// Takes 2 or 3 upright coordinates a joint, in the order of `manifest.joints`.
    /// A missing joint is NaN, and nil means that nobody is in view.
    public func pushKeypoints(_ points: [Float]?, timeS: Double) throws -> FrameResult {
        guard !manifest.isVideo else {
            throw GestletError("This bundle reads video, not keypoints. Use push.")
        }
        try packer.check(points)
        let filled = try advance(timeS)
        if filled > 0 { packer.pack(points) }
        return try packer.tick.withUnsafeBytes { try feed($0, filled: filled, timeS: timeS) }
    }

    /// Ends any hold now, as when the camera stops, and returns what `FrameResult.released` would have held.
    public func release() -> Event? {
        trigger.release()
        return takeRelease()
    }

    /// Forgets the stream so far, and any hold with it.
    public func reset() {
        clock.reset()
        held = nil
    }

    /// Returns how many ticks the frame fills.
    private func advance(_ timeS: Double) throws -> Int {
        let (filled, startsStream) = try timed("clock") { try clock.advance(timeS) }
        if filled > 0 { nowS = timeS }
        released = nil
        if startsStream {
            released = release()  // a hold does not outlast a gap in the stream
            stepper.reset()
            trigger.reset()
            scores.fillWithZeros()
            scores[noneIndex] = 1
            streamBeganS = timeS
        }
        return filled
    }

    private func feed(_ tick: UnsafeRawBufferPointer, filled: Int, timeS: Double) throws -> FrameResult {
        var event: Event?
        for _ in 0..<filled {
            stepper.add(tick)
            if stepper.isFull {
                event = try runStep(timeS: timeS) ?? event
            }
        }
        return FrameResult(event: event, held: held, released: released, labels: manifest.labels, scores: scores)
    }

    private func runStep(timeS: Double) throws -> Event? {
        try timed("model") { try stepper.runStep() }
        // Copied and not shared, so that the engine's next write needs no new array.
        scores.replaceSubrange(scores.indices, with: stepper.outputs.scores)
        let fired = timed("trigger") { trigger.update(scores, timeS: timeS) }
        released = takeRelease() ?? released
        guard let fired else { return nil }

        let sinceStartS = Double(max(stepper.outputs.agoS[0], 0))
        let sinceEndS = Double(max(stepper.outputs.agoS[1], 0))
        let startS = max(timeS - sinceStartS, streamBeganS)
        let endS = fired == trigger.held ? timeS : max(timeS - sinceEndS, startS)
        let event = Event(
            label: manifest.labels[fired], score: scores[fired], timeS: timeS, startS: startS, endS: endS)
        if fired == trigger.held { held = event }
        return event
    }

    private func takeRelease() -> Event? {
        guard let hold = held, let release = trigger.released else { return nil }
        held = nil
        return Event(label: hold.label, score: hold.score, timeS: nowS, startS: hold.startS, endS: release.endS)
    }

    private func timed<Value>(_ stage: String, _ work: () throws -> Value) rethrows -> Value {
        guard let onStage else { return try work() }
        let began = ContinuousClock.now
        let value = try work()
        onStage(stage, ContinuousClock.now - began)
        return value
    }
}
