// The graphs' sizes, as in teaching/graphs.py.
private let keyRows = 32
private let keyColumns = 75
private let traitColumns = 91
private let featureColumns = 78
private let describeState = 258
let matchState = 67

/// What the graph `learn` makes of an example.
struct Lesson {
    let keys, traits, facts: [Float]
    /// For each known example. Above 0, the two are too alike.
    let likeness: [Float]

    var seenTicks: Float { facts[0] }
    var held: Bool { facts[1] > 0.5 }
    var isOrdinary: Bool { facts[2] > 0.5 }
    var startS: Double { Double(facts[3]) * taughtTickS }
    var endS: Double { Double(facts[4]) * taughtTickS }
}

/// The keys and traits of examples, as the graphs take them. The first row is blank, and stands for `none`.
struct Bank {
    let rows: Int
    let keys, traits: Tensor

    init(_ lessons: [Lesson] = []) {
        rows = lessons.count + 1
        keys = Tensor("keys", [rows, keyRows, keyColumns])
        traits = Tensor("traits", [rows, traitColumns])
        for (row, lesson) in zip(1..., lessons) {
            keys.write(lesson.keys, at: row * lesson.keys.count)
            traits.write(lesson.traits, at: row * lesson.traits.count)
        }
    }
}

/// The graph `describe`, with the state of one stream.
struct Describer {
    let features = Tensor("features", [1, 2, featureColumns])
    private let step: Tensor
    private let past = Tensor("past", [1, describeState])
    private let nextPast = Tensor("next_past", [1, describeState])
    private let engine: Engine

    init(_ graph: Graph, figure: Figure) throws {
        step = Tensor("step", [1, 1, figure.joints, xyz])
        engine = try graph.bind(inputs: [step, past], outputs: [features, nextPast])
    }

    func reset() { past.clear() }

    /// Describes one tick: x and y of each joint.
    func run(_ points: UnsafeBufferPointer<Float>) throws {
        for joint in 0..<points.count / 2 {
            let (x, y) = (points[2 * joint], points[2 * joint + 1])
            let isPresent = x.isFinite && y.isFinite
            step[xyz * joint] = isPresent ? x : 0
            step[xyz * joint + 1] = isPresent ? y : 0
            step[xyz * joint + 2] = isPresent ? 1 : 0
        }
        try engine.run()
        past.copy(from: nextPast)
    }
}

/// The matcher's three graphs, which come with the library.
struct MatcherGraphs {
    let figure: Figure
    let describe, match: Graph
    private let learn: Graph

    init(figure: Figure, backend: Backend) throws {
        let folder = try GraphFolder(.matcher, backend: backend)
        self.figure = figure
        describe = try folder.open("describe-\(figure.rawValue)")
        match = try folder.open("match")
        learn = try folder.open("learn")
    }

    /// Without `held`, the graph finds out.
    func lesson(from points: [Float], held: Bool?, known: Bank) throws -> Lesson {
        let kind = Tensor("held", [1])
        kind[0] = held.map { $0 ? 1 : 0 } ?? -1
        let outputs = [
            Tensor("new_keys", [1, keyRows, keyColumns]),
            Tensor("new_traits", [1, traitColumns]),
            Tensor("facts", [5]),
            Tensor("likeness", [known.rows]),
        ]
        try learn.bind(inputs: [features(of: points), kind, known.keys, known.traits], outputs: outputs).run()
        let values = outputs.map { Array($0.floats) }
        return Lesson(keys: values[0], traits: values[1], facts: values[2], likeness: Array(values[3].dropFirst()))
    }

    private func features(of points: [Float]) throws -> Tensor {
        let all = Tensor("features", [maxExampleTicks, 2, featureColumns])
        let describer = try Describer(describe, figure: figure)
        for tick in 0..<points.count / figure.values {
            try points[tick * figure.values..<(tick + 1) * figure.values].withUnsafeBufferPointer(describer.run)
            all.write(describer.features.floats, at: tick * describer.features.floats.count)
        }
        return all
    }
}
