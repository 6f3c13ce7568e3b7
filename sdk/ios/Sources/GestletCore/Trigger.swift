import Foundation

/// The index of the label `none`, which comes before the gestures.
let noneIndex = 0

public struct TriggerSettings: Decodable, Sendable {
    public var fire_at: Double
    public let steps: Int
    public var rearm_below: Double
    public let quiet_s: Double
    // A bundle of format version 1 has none of the rest.
    public let repeat_s: Double?
    /// Pairs of a gesture, and the one that the hand's way back from it looks like.
    public let returns: [[Int]]?
    public let return_s: Double?
    /// The gestures that are held poses.
    public let held: [Int]?
    public let hold_steps: Int?
    public let release_steps: Int?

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
        var settings = self
        settings.fire_at = moved(fire_at)
        settings.rearm_below = moved(rearm_below)
        return settings
    }
}

/// Turns scores into one event per gesture, and follows a held pose until it is released.
public struct Trigger {
    /// A gesture that has fired, and may not fire again yet.
    private struct Spent {
        let firedS: Double
        /// When its score was last high.
        var seenS: Double
        var lowSteps = 0
    }

    private static let usualRepeatS = 0.5

    private let settings: TriggerSettings
    private let muted: Set<Int>
    private var spent: [Spent?]

    // The best gesture, and for how many steps in a row it has scored enough to fire.
    private var leader = noneIndex
    private var streak = 0

    private var lastFired = noneIndex
    private var lastFiredS = -Double.infinity
    private var returnsUntilS = -Double.infinity

    /// The pose that is being held.
    public private(set) var held: Int?
    /// The hold that the last `update` ended, and the time of the last step that still showed it.
    public private(set) var released: (gesture: Int, endS: Double)?

    /// The gestures in `muted` never fire, and swallow nothing but their own return.
    public init(_ settings: TriggerSettings, classes: Int, muted: Set<Int> = []) {
        self.settings = settings
        self.muted = muted
        spent = Array(repeating: nil, count: classes)
    }

    public mutating func reset() { self = Trigger(settings, classes: spent.count, muted: muted) }

    /// Takes one step's scores, `none` first, and returns the index of the gesture that fires, if any.
    public mutating func update(_ scores: [Float], timeS: Double) -> Int? {
        released = nil
        let firstGesture = noneIndex + 1
        guard scores.count > firstGesture else { return nil }
        var best = firstGesture
        for gesture in firstGesture..<scores.count {
            rearm(gesture, score: scores[gesture], timeS: timeS)
            if scores[gesture] > scores[best] { best = gesture }
        }
        if isBelow(scores[best], settings.fire_at) {
            streak = 0
            return nil
        }
        streak = best == leader ? streak + 1 : 1
        leader = best
        let stepsNeeded = isPose(best) ? settings.hold_steps ?? 1 : settings.steps
        if streak < stepsNeeded || spent[best] != nil { return nil }

        spent[best] = Spent(firedS: timeS, seenS: timeS)
        if isPose(best) {
            release()
        } else if swallows(best, timeS: timeS) {
            return nil
        } else {
            lastFired = best
            lastFiredS = timeS
            returnsUntilS = timeS + (settings.return_s ?? 0)
        }
        if muted.contains(best) { return nil }
        if isPose(best) { held = best }
        return best
    }

    /// Ends any hold now, and says so in `released`.
    public mutating func release() {
        guard let gesture = held, let hold = spent[gesture] else { return }
        released = (gesture, hold.seenS)
        spent[gesture] = nil
        held = nil
    }

    private mutating func rearm(_ gesture: Int, score: Float, timeS: Double) {
        guard var state = spent[gesture] else { return }
        if !isBelow(score, settings.rearm_below) {
            spent[gesture] = Spent(firedS: state.firedS, seenS: timeS)
            return
        }
        state.lowSteps += 1
        spent[gesture] = state
        let nextStepS = timeS + (timeS - state.seenS)
        let mayRepeat = state.lowSteps > 1 || nextStepS - state.firedS >= settings.repeat_s ?? Self.usualRepeatS
        let isOver = isPose(gesture) ? state.lowSteps >= settings.release_steps ?? 1 : mayRepeat
        if isOver && gesture == held {
            release()
        } else if isOver {
            spent[gesture] = nil
        }
    }

    private mutating func swallows(_ gesture: Int, timeS: Double) -> Bool {
        let isReturn = settings.returns?.contains { $0.first == lastFired && $0.last == gesture } == true
        if isReturn && timeS < returnsUntilS {
            returnsUntilS = timeS + (settings.return_s ?? 0)  // the rhythm goes on
            return true
        }
        return gesture != lastFired && !muted.contains(lastFired) && timeS < lastFiredS + settings.quiet_s
    }

    private func isPose(_ gesture: Int) -> Bool { settings.held?.contains(gesture) == true }

    private func isBelow(_ score: Float, _ threshold: Double) -> Bool {
        score.isNaN || Double(score) < threshold
    }
}
