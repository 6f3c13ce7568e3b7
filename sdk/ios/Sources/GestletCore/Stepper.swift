/// What a `Pipeline` runs: a bundle's graph, or the matcher. Its arrays hold the last step's answers.
protocol Model: AnyObject {
    var scores: [Float] { get }
    var clipScores: [Float] { get }
    /// Seconds since the gesture's start, and since its end.
    var agoS: [Float] { get }

    func reset()

    /// Adds one resized frame, or one skeleton. Returns whether that ended a step.
    func add(_ tick: UnsafeRawBufferPointer) throws -> Bool
}

/// Gathers ticks into steps, and carries the graph's state from one step to the next.
final class Stepper: Model {
    private(set) var scores: [Float]
    private(set) var clipScores: [Float]
    private(set) var agoS: [Float] = [0, 0]

    private let timing: Manifest.Timing
    private let step, past, nextPast, newScores, newClipScores, newAgoS: Tensor
    /// A bundle whose gestures are all taught has no graph.
    private let engine: Engine?
    private let tickBytes: Int
    private var dozing: Dozing?
    private var filled = 0
    private var isIdle = false

    /// It keeps its last answer while nobody is in view and, if it `dozes`, while a video's picture stays the same.
    init(bundle: ModelBundle, backend: Backend, dozes: Bool = false) throws {
        let manifest = bundle.manifest
        let classes = manifest.labels.count
        timing = manifest.timing
        dozing = dozes && manifest.isVideo ? Dozing(manifest: manifest) : nil
        scores = FrameResult(labels: manifest.labels).scores
        clipScores = scores
        step = Tensor("step", manifest.stepShape, holdsBytes: manifest.isVideo)
        past = Tensor("past", [1, manifest.state_size])
        nextPast = Tensor("next_past", past.shape)
        newScores = Tensor("scores", [1, classes])
        newClipScores = Tensor("clip_scores", [1, classes])
        newAgoS = Tensor("ago_s", [1, 2])
        tickBytes = step.bytes.count / timing.frames
        let graph = classes == 1 ? nil : try backend.open(bundle.graphFile(backend.name))
        engine = try graph?.bind(inputs: [step, past], outputs: [newScores, newClipScores, newAgoS, nextPast])
    }

    func reset() {
        filled = 0
        isIdle = false
        past.clear()
        dozing?.reset()
    }

    /// Whether the next `ticks` may repeat the last one unseen: it dozes, and they end no step.
    func canSkip(_ ticks: Int) -> Bool { dozing?.isAsleep == true && filled + ticks < timing.frames }

    func add(_ tick: UnsafeRawBufferPointer) throws -> Bool {
        UnsafeMutableRawBufferPointer(rebasing: step.bytes[(filled * tickBytes)...]).copyMemory(from: tick)
        filled += 1
        if filled < timing.frames { return false }
        defer { dropOldestTicks() }  // even if the graph fails, so that the next tick has room
        dozing?.watch(tick)
        let isBlank = !step.holdsBytes && step.floats.allSatisfy { $0 == 0 }
        if dozing?.isAsleep != true && !(isIdle && isBlank) { try run(isBlank: isBlank) }
        return true
    }

    private func run(isBlank: Bool) throws {
        guard let engine else { return }
        try engine.run()
        isIdle = isBlank && past.floats.elementsEqual(nextPast.floats)  // then the answer cannot change either
        past.copy(from: nextPast)
        newScores.read(into: &scores)
        newClipScores.read(into: &clipScores)
        newAgoS.read(into: &agoS)
    }

    private func dropOldestTicks() {
        filled -= timing.hop
        step.bytes.copyMemory(from: UnsafeRawBufferPointer(rebasing: step.bytes[(timing.hop * tickBytes)...]))
    }
}
