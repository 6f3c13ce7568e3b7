import Foundation

/// The taught gestures of one recognizer: it teaches them, runs them, and joins their results to the trained ones.
final class Teacher {
    private typealias Learnt = (example: Example, lesson: Lesson)

    private static let fileInBundle = "taught.json"
    private static let nothing = FrameResult(labels: ["none"])
    // From these scores on, a taught gesture is under way, and fires.
    private static let underWay: Float = 0.19
    private static let fires: Float = 0.6

    private let manifest: Manifest
    private let backend: Backend
    private let sensitivity: Double
    private let figure: Figure?
    private let trainedPoses: [String]
    private var allowed: Set<String>?
    /// The present tick.
    private var points: [Float]
    private var recent: Recent
    private var arbiter: Arbiter

    private var loadedGraphs: MatcherGraphs?
    private var learnt: [Learnt] = []
    private var matcher: Matcher?
    private var pipeline: Pipeline?

    private var joined: FrameResult
    private var joinedIndices: [Int] = []
    private var pendingRelease: Event?
    private var lastS = 0.0

    /// `none`, the trained gestures, and the taught ones.
    var labels: [String] { joined.labels }
    var gestures: [TaughtGesture] { matcher?.gestures ?? [] }
    var hasExamples: Bool { matcher != nil }

    init(bundle: ModelBundle, backend: Backend, options: Options) throws {
        manifest = bundle.manifest
        self.backend = backend
        sensitivity = options.sensitivity
        allowed = options.labels
        figure = Figure(of: manifest)
        trainedPoses = (manifest.trigger.held ?? []).map { bundle.manifest.labels[$0] }
        points = Array(repeating: .nan, count: figure?.values ?? 0)
        recent = Recent(values: points.count)
        arbiter = Arbiter(trainedPoses: trainedPoses)
        joined = FrameResult(labels: manifest.labels)

        if let file = try options.taught ?? (bundle.has(Self.fileInBundle) ? bundle.checked(Self.fileInBundle) : nil) {
            let stored = try TaughtFile(file, manifest: manifest, figure: checkedFigure()).read()
            try use(stored.map { ($0, try graphs().lesson(from: $0.points, held: $0.held, known: Bank())) })
        }
        if let unknown = allowed?.subtracting(labels).first {
            throw GestletError("The bundle has no gesture \(unknown); it has \(labels.dropFirst()).")
        }
    }

    /// The present skeleton, of which the hands come last.
    func take(_ packer: SkeletonPacker) {
        let first = max(manifest.joints.count - points.count / 2, 0)
        for at in points.indices { points[at] = packer.coordinate(joint: first + at / 2, axis: at % 2) }
    }

    /// In any order, which the matcher does not mind.
    func take(_ hands: [Hand]) {
        for at in points.indices {
            let (slot, joint) = (at / 2).quotientAndRemainder(dividingBy: handJoints)
            points[at] = slot < hands.count ? hands[slot].points[xyz * joint + at % 2] : .nan
        }
    }

    func join(_ trained: FrameResult, timeS: Double) throws -> FrameResult {
        if figure == nil { return trained }
        lastS = timeS
        try recent.note(points, trainedEvent: trained.event, held: trained.held, timeS: timeS)
        if let pipeline { try pipeline.feed(points, filled: pipeline.advance(timeS)) }
        let taught = pipeline?.result ?? Self.nothing
        let isUnderWay = 1 - taught.scores[noneIndex] > Self.underWay && taught.held == nil
        let (event, released) = arbiter.join(trained: trained, taught: taught, isUnderWay: isUnderWay, timeS: timeS)
        joined.event = event
        joined.held = arbiter.held
        joined.released = released ?? pendingRelease
        pendingRelease = nil

        joined.scores.fill(0)
        joined.scores.overwrite(with: trained.scores)
        for (index, score) in zip(joinedIndices, taught.scores) {
            joined.scores[index] = max(joined.scores[index], score)
        }
        joined.scores[noneIndex] = min(trained.scores[noneIndex], taught.scores[noneIndex])
        return joined
    }

    func teach(_ anyLabel: String, seconds: Double, held: Bool?) throws -> TaughtGesture {
        let figure = try checkedFigure()
        let label = try checkedLabel(anyLabel)
        if learnt.count >= maxExamples { throw GestletError("\(maxExamples) examples are the limit. Forget some.") }
        guard let take = try recent.last(seconds: seconds) else { throw unseen(figure) }
        let lesson = try graphs().lesson(from: take.points, held: held, known: matcher?.bank ?? Bank())
        let trainedLike = lesson.takenFor(in: take, poses: trainedPoses)
        try lesson.check(label: label, known: learnt.map(\.example), trainedLike: trainedLike, figure: figure)
        allowed?.insert(label)
        try use(learnt + [(Example(label: label, held: lesson.held, points: take.points), lesson)])
        return gestures.first { $0.label == label }!
    }

    func forget(_ anyLabel: String) throws {
        let label = try checkedLabel(anyLabel)
        let others = learnt.filter { $0.example.label != label }
        if others.count == learnt.count { throw GestletError("\(label) is not a taught gesture.") }
        try use(others)
    }

    func save(to file: URL) throws {
        try TaughtFile(file, manifest: manifest, figure: checkedFigure()).write(learnt.map(\.example))
    }

    func startClip() {
        pipeline?.votes = matcher.map { Votes(labels: $0.labels, byBest: true, mayBeNone: true) }
    }

    /// A taught gesture that would fire overrules the trained model's answer.
    func answer(trained: Classification) -> Classification {
        guard let votes = pipeline?.votes else { return trained }
        return trained.label != "none" && votes.bestScore < Self.fires ? trained : votes.answer()
    }

    func release(trained: Event?) -> Event? {
        if arbiter.held == nil && pendingRelease == nil && !hasExamples { return trained }
        let taught = pipeline?.release()
        defer { pendingRelease = nil }
        return arbiter.release(trained) ?? arbiter.release(taught) ?? pendingRelease
    }

    func reset() {
        pipeline?.reset()
        pipeline?.votes = nil
        recent.reset()
        arbiter.reset()
        pendingRelease = nil
    }

    private func checkedFigure() throws -> Figure {
        guard let figure else {
            throw GestletError("Gestures are taught on hands or a body, and this bundle reads neither.")
        }
        return figure
    }

    private func graphs() throws -> MatcherGraphs {
        let graphs = try loadedGraphs ?? MatcherGraphs(figure: checkedFigure(), backend: backend)
        loadedGraphs = graphs
        return graphs
    }

    /// A taught pose's hold ends.
    private func use(_ changed: [Learnt]) throws {
        if changed.isEmpty {
            matcher = nil
        } else {
            let (examples, bank) = (changed.map(\.example), Bank(changed.map(\.lesson)))
            matcher = try Matcher(graphs: graphs(), examples: examples, bank: bank, sensitivity: sensitivity)
        }
        learnt = changed
        if pipeline?.result.held != nil { pendingRelease = arbiter.endHold(timeS: lastS) ?? pendingRelease }
        pipeline = matcher.map {
            Pipeline(labels: $0.labels, intervalS: taughtTickS, settings: $0.trigger, model: $0, allowed: allowed)
        }
        let taughtLabels = matcher?.labels ?? []
        joined = FrameResult(labels: manifest.labels + taughtLabels.filter { !manifest.labels.contains($0) })
        joinedIndices = taughtLabels.compactMap(labels.firstIndex)
    }
}
