import Foundation

public struct TriggerSettings: Decodable {
    public var fire_at: Double
    public let steps: Int
    public var rearm_below: Double
    public let quiet_s: Double

    /// Moves both thresholds: 0.5 keeps them, 1 divides their odds by 16, and 0 multiplies them by 16.
    public func at(sensitivity: Double) throws -> TriggerSettings {
        guard (0...1).contains(sensitivity) else { throw GestletError("sensitivity must be between 0 and 1, got \(sensitivity).") }
        let factor = pow(16, 1 - 2 * sensitivity)
        func moved(_ p: Double) -> Double { p * factor / (p * factor + (1 - p)) }
        return TriggerSettings(fire_at: moved(fire_at), steps: steps, rearm_below: moved(rearm_below), quiet_s: quiet_s)
    }
}

/// Turns scores into one event per gesture.
public struct Trigger {
    private let settings: TriggerSettings
    private var spent: [Bool]
    private var leader = 0, streak = 0, lastFired = 0
    private var quietUntilS = -Double.infinity

    public init(_ settings: TriggerSettings, classes: Int) {
        (self.settings, spent) = (settings, Array(repeating: false, count: classes))
    }

    public mutating func reset() { self = Trigger(settings, classes: spent.count) }

    /// Takes one step's scores, `none` first, and returns the index of the gesture that fires, if any.
    public mutating func update(_ scores: [Float], timeS: Double) -> Int? {
        var best = 1
        for index in 1..<scores.count {
            if !(Double(scores[index]) >= settings.rearm_below) { spent[index] = false }
            if scores[index] > scores[best] { best = index }
        }
        guard Double(scores[best]) >= settings.fire_at else {
            streak = 0
            return nil
        }
        (streak, leader) = (best == leader ? streak + 1 : 1, best)
        if streak < settings.steps || spent[best] { return nil }
        spent[best] = true
        if best != lastFired && timeS < quietUntilS { return nil }
        (lastFired, quietUntilS) = (best, timeS + settings.quiet_s)
        return best
    }
}
