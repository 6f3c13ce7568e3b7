import Foundation

/// The spacing of an example's ticks.
let taughtTickS = 1.0 / 15
let maxExampleTicks = 900
let maxExamples = 1000

/// What gestures are taught on.
enum Figure: String {
    case hands, body

    var joints: Int { self == .hands ? 2 * handJoints : bodyJoints }
    /// In one tick of an example: x and y of each joint.
    var values: Int { 2 * joints }

    init?(of manifest: Manifest) {
        let joints = manifest.joints
        let fitsHands = [handJoints, 2 * handJoints, bodyJoints + 2 * handJoints].contains(joints.count)
        if manifest.isVideo || (fitsHands && joints.last?.hasSuffix("pinky_tip") == true) {
            self = .hands
        } else if joints.count == bodyJoints && joints.first == "spine_base" {
            self = .body
        } else {
            return nil
        }
    }
}

struct Example {
    let label: String
    let held: Bool
    /// The values of each tick, with NaN where missing.
    let points: [Float]
}

func checkedLabel(_ label: String) throws -> String {
    let words = label.precomposedStringWithCanonicalMapping.unicodeScalars.split {
        $0.properties.isWhitespace || $0.properties.generalCategory == .control
    }
    let cleaned = words.map { String($0) }.joined(separator: " ")
    guard (1...100).contains(cleaned.unicodeScalars.count), cleaned.lowercased() != "none" else {
        throw GestletError("A label needs 1 to 100 characters, and cannot be \"none\".")
    }
    return cleaned
}
