import Foundation

/// The index of the label `none`, which comes before the gestures.
let noneIndex = 0

public struct TriggerSettings: Decodable {
    public var fire_at: Double
    public let steps: Int
    public var rearm_below: Double
    public let quiet_s: Double

    /// At the ends of the scale, this moves a threshold of 0.5 to 0.06 or 0.94.
    private static let maxOddsFactor = 16.0

    /// Moves both thresholds: 0.5 keeps them, 1 divides their odds by 16, and 0 multiplies them by 16.
    public func at(sensitivity: Double) throws -> TriggerSettings {
        guard (0...1).contains(sensitivity) else {
            throw GestletError("sensitivity must be between 0 and 1, got \(sensitivity).")
        }
        let factor = pow(Self.maxOddsFactor, 1 - 2 * sensitivity)
        func moved(_ threshold: Double) -> Double {
            threshold * factor / (threshold * factor + (1 - threshold))
        }
        return TriggerSettings(
            fire_at: moved(fire_at), steps: steps, rearm_below: moved(rearm_below), quiet_s: quiet_s)
    }
}

/// Turns scores into one event per gesture.
public struct Trigger {
    private let settings: TriggerSettings
    /// The gestures that cannot fire again until their score has fallen.
    private var spent: [Bool]

    // The best gesture, and for how many steps in a row it has scored enough to fire.
    private var leader = noneIndex
    private var streak = 0

    private var lastFired = noneIndex
    private var quietUntilS = -Double.infinity

    public init(_ settings: TriggerSettings, classes: Int) {
        self.settings = settings
        spent = Array(repeating: false, count: classes)
    }

    public mutating func reset() { self = Trigger(settings, classes: spent.count) }

    /// Takes one step's scores, `none` first, and returns the index of the gesture that fires, if any.
    public mutating func update(_ scores: [Float], timeS: Double) -> Int? {
        let firstGesture = noneIndex + 1
        var best = firstGesture
        for gesture in firstGesture..<scores.count {
            if isBelow(scores[gesture], settings.rearm_below) { spent[gesture] = false }
            if scores[gesture] > scores[best] { best = gesture }
        }
        if isBelow(scores[best], settings.fire_at) {
            streak = 0
            return nil
        }
        streak = best == leader ? streak + 1 : 1
        leader = best
        if streak < settings.steps || spent[best] { return nil }

        spent[best] = true
        // Another gesture so soon is most likely the hand on its way back.
        if best != lastFired && timeS < quietUntilS { return nil }
        lastFired = best
        quietUntilS = timeS + settings.quiet_s
        return best
    }

    private func isBelow(_ score: Float, _ threshold: Double) -> Bool {
        score.isNaN || Double(score) < threshold
    }
}
