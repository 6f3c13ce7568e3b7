import Foundation

/// Names a clip from its steps: by the best of them, or by their geometric mean. docs/hosts.md gives the rule.
final class Votes {
    /// Of a step in which nothing scores, so that a pause counts little.
    private static let leastWeight = 0.002
    private static let tiny = 1e-12

    /// The highest live score of any gesture.
    private(set) var bestScore: Float = 0

    private let labels: [String]
    private let byBest: Bool
    private let mayBeNone: Bool
    private var totals: [Double]
    private var totalWeight = 0.0

    init(labels: [String], byBest: Bool, mayBeNone: Bool) {
        self.labels = labels
        self.byBest = byBest
        self.mayBeNone = mayBeNone || labels.count == 1
        totals = Array(repeating: 0, count: labels.count)
    }

    func add(_ model: Model) {
        let best = model.scores.dropFirst().reduce(0, max)
        bestScore = max(bestScore, best)
        let weight = Self.leastWeight + Double(best)
        totalWeight += weight
        for label in labels.indices {
            let vote = Double(model.clipScores[label])
            totals[label] = byBest ? max(totals[label], vote) : totals[label] + weight * log(vote + Self.tiny)
        }
    }

    func answer() -> Classification {
        let first = mayBeNone ? 0 : 1
        let votes = totals[first...].map { byBest ? $0 : exp($0 / totalWeight) }
        let sum = votes.reduce(0, +)
        let scores = zip(labels[first...], votes).map { ($0, Float($1 / sum)) }
        let (label, score) = scores.reduce(scores[0]) { $1.1 > $0.1 ? $1 : $0 }
        return Classification(label: label, score: score, scores: Dictionary(scores, uniquingKeysWith: max))
    }
}
