/// The taught examples as one more model. It is made anew when they change.
final class Matcher: Model {
    private static let leastVote: Float = 1e-9
    /// By then the graphs' state is blank, and their answer cannot change.
    private static let asleepTicks = 20

    let gestures: [TaughtGesture]
    let labels: [String]
    let bank: Bank
    private(set) var scores, clipScores: [Float]
    private(set) var agoS: [Float] = [0, 0]

    private let labelOfRow: [Int]
    private let describer: Describer
    private let past, nextPast, rowScores, rowVotes: Tensor
    private let ago = Tensor("ago", [1, 2])
    private let engine: Engine
    private var emptyTicks = 0

    /// The graph has decided already when a movement fires. The trigger follows the holds.
    var trigger: TriggerSettings {
        TriggerSettings(
            fire_at: 0.5, steps: 1, rearm_below: 0.25, quiet_s: 0, repeat_s: 0, returns: nil, return_s: nil,
            held: gestures.indices.filter { gestures[$0].held }.map { $0 + 1 }, hold_steps: 2, release_steps: 5)
    }

    init(graphs: MatcherGraphs, examples: [Example], bank: Bank, sensitivity: Double) throws {
        let taughtLabels = examples.map(\.label).withoutRepeats()
        self.bank = bank
        labels = ["none"] + taughtLabels
        gestures = taughtLabels.map { label in
            let own = examples.filter { $0.label == label }
            return TaughtGesture(label: label, examples: own.count, held: 2 * own.howMany(\.held) >= own.count)
        }
        labelOfRow = [noneIndex] + examples.map { 1 + taughtLabels.firstIndex(of: $0.label)! }
        scores = Array(repeating: 0, count: labels.count)
        clipScores = scores

        let settings = Tensor("settings", [bank.rows, 2])
        for (row, example) in zip(1..., examples) {
            let isUsual = example.held == gestures[labelOfRow[row] - 1].held
            settings[2 * row] = Float(labelOfRow[row])
            settings[2 * row + 1] = isUsual ? Float(sensitivity) : -1
        }
        describer = try Describer(graphs.describe, figure: graphs.figure)
        past = Tensor("past", [bank.rows, matchState])
        nextPast = Tensor("next_past", past.shape)
        rowScores = Tensor("scores", [bank.rows])
        rowVotes = Tensor("clip_scores", [bank.rows])
        engine = try graphs.match.bind(
            inputs: [describer.features, settings, bank.keys, bank.traits, past],
            outputs: [rowScores, rowVotes, ago, nextPast])
    }

    func reset() {
        describer.reset()
        past.clear()
        emptyTicks = 0
    }

    func add(_ tick: UnsafeRawBufferPointer) throws -> Bool {
        let points = tick.assumingMemoryBound(to: Float.self)
        emptyTicks = points.contains(where: \.isFinite) ? 0 : min(emptyTicks + 1, Self.asleepTicks)
        if emptyTicks == Self.asleepTicks { return true }
        try describer.run(points)
        try engine.run()
        past.copy(from: nextPast)
        takeBest(of: rowScores, into: &scores)
        takeBest(of: rowVotes, into: &clipScores)
        scores[noneIndex] = 1 - scores.reduce(0, max)
        clipScores[noneIndex] = Self.leastVote
        for end in agoS.indices { agoS[end] = ago[end] * Float(taughtTickS) }
        return true
    }

    private func takeBest(of rows: Tensor, into best: inout [Float]) {
        best.fill(0)
        for (row, label) in labelOfRow.enumerated() { best[label] = max(best[label], rows[row]) }
    }
}

extension [String] {
    func withoutRepeats() -> [String] {
        var seen = Set<String>()
        return filter { seen.insert($0).inserted }
    }
}
