import Foundation
import GestletCore

/// Teaches a gesture after a countdown, and saves every change at once. It uses only Foundation.
struct Lesson {
    private static let countdownS = 3.0
    private static let takeS = 2.5

    private let file: URL
    private var label: String?
    private var takeFromS: Double?
    private var outcome = "Name a gesture, and show it one to three times."

    init(savingTo file: URL) { self.file = file }

    mutating func begin(_ label: String) {
        self.label = label
        takeFromS = nil
    }

    mutating func cancel() { label = nil }

    mutating func forget(_ label: String, in recognizer: Recognizer) {
        change(recognizer, saying: "Forgot \(label).") { try recognizer.forget(label) }
    }

    /// Call it after each push. Returns what to tell the person.
    mutating func advance(_ recognizer: Recognizer, timeS: Double) -> String {
        guard let label else { return outcome }
        let fromS = takeFromS ?? timeS + Self.countdownS
        takeFromS = fromS
        if timeS < fromS { return "Get ready: \(Int((fromS - timeS).rounded(.up)))" }
        if timeS < fromS + Self.takeS { return "Show it now." }
        change(recognizer, saying: "Learnt \(label). Try it, or show it again.") {
            try recognizer.teach(label, seconds: Self.takeS)
        }
        return outcome
    }

    private mutating func change(_ recognizer: Recognizer, saying done: String, work: () throws -> Void) {
        label = nil
        do {
            try work()
            try recognizer.save(to: file)
            outcome = done
        } catch {
            outcome = error.localizedDescription
        }
    }
}
