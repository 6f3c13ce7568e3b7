import Foundation

/// Turns a hand's jittery points into a steady pointer and pinch. pointer.py gives the reasons.
public struct SteadyHand {
    private static let wrist = 0
    private static let thumbTip = 4
    private static let indexTip = 8
    private static let knuckles = [5, 9, 13, 17]
    private static let closed = 0.25
    private static let wide = 1.25

    private var hand = Hand()
    private var tip = OneEuroFilter()
    private var gap = OneEuroFilter()

    public init() {}

    mutating func reset() {
        tip = OneEuroFilter()
        gap = OneEuroFilter()
    }

    public mutating func update(_ points: [Float], isRight: Bool, width: Int, height: Int, timeS: Double) -> Hand {
        func place(_ joint: Int) -> SIMD2<Double> {
            SIMD2(Double(points[xyz * joint]), Double(points[xyz * joint + 1]))
        }
        func depth(_ joint: Int) -> Double { Double(points[xyz * joint + 2]) }
        var toKnuckles = 0.0
        for knuckle in Self.knuckles {
            toKnuckles += hypot(length(place(Self.wrist) - place(knuckle)), depth(Self.wrist) - depth(knuckle))
        }
        let palm = max(toKnuckles / Double(Self.knuckles.count), 1)
        tip.update(place(Self.indexTip), timeS: timeS, palm: palm)
        gap.update(SIMD2(length(place(Self.thumbTip) - place(Self.indexTip)) / palm, 0), timeS: timeS, palm: 1)
        hand.points.overwrite(with: points)
        hand.side = isRight ? .right : .left
        hand.pointer.x = Float(tip.value.x / Double(width)).clamped(0, 1)
        hand.pointer.y = Float(tip.value.y / Double(height)).clamped(0, 1)
        hand.pinch = Float((gap.value.x - Self.closed) / (Self.wide - Self.closed)).clamped(0, 1)
        return hand
    }
}

private func length(_ vector: SIMD2<Double>) -> Double { hypot(vector.x, vector.y) }

/// Smooths much at rest and little in movement.
private struct OneEuroFilter {
    private static let restCutoffHz = 0.6
    private static let cutoffHzPerSpeed = 2.5
    private static let speedCutoffHz = 1.5

    private(set) var value = SIMD2<Double>.zero
    private var speed = SIMD2<Double>.zero
    private var lastS = Double.nan

    mutating func update(_ new: SIMD2<Double>, timeS: Double, palm: Double) {
        let elapsedS = timeS - lastS
        func share(_ cutoffHz: Double) -> Double { 1 / (1 + 1 / (2 * Double.pi * cutoffHz * elapsedS)) }
        if lastS.isNaN {
            value = new
        } else if elapsedS > 0 {
            let change = new - value
            let newSpeed = change / elapsedS / palm
            speed += share(Self.speedCutoffHz) * (newSpeed - speed)
            value += share(Self.restCutoffHz + Self.cutoffHzPerSpeed * length(speed)) * change
        }
        lastS = timeS
    }
}
