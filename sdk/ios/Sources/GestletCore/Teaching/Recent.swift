/// The last seconds of a stream, from which a gesture can be taught. Only keypoints are kept.
struct Recent {
    struct Take {
        let points: [Float]
        let beganS: Double
        /// The trained model's, within the seconds that were asked for, or still held.
        let events: [Event]
    }

    private let values: Int
    private var clock = FrameClock(intervalS: taughtTickS)
    private var ring: [Float]
    private var events: [Event] = []
    private var heldSinceS: Double?
    private var ticks = 0
    private var lastS = 0.0

    init(values: Int) {
        self.values = values
        ring = Array(repeating: 0, count: maxExampleTicks * values)
    }

    mutating func reset() {
        clock.reset()
        ticks = 0
    }

    mutating func note(_ points: [Float], trainedEvent: Event?, held: Event?, timeS: Double) throws {
        heldSinceS = held?.timeS
        let (filled, startsStream) = try clock.advance(timeS)
        if startsStream {
            ticks = 0
            events.removeAll()
        }
        for tick in ticks..<ticks + filled { ring.overwrite(with: points, at: offset(tick)) }
        ticks += filled
        if filled > 0 { lastS = timeS }
        if let trainedEvent { events.append(trainedEvent) }
        if events.count > maxExampleTicks { events.removeFirst() }
    }

    /// Without the empty ticks at either end, but for one. nil if all are empty.
    func last(seconds: Double) throws -> Take? {
        guard seconds > 0, seconds <= Double(maxExampleTicks) * taughtTickS else {
            throw GestletError("An example is the last 0 to 60 seconds, got \(seconds).")
        }
        guard ticks > 0 else { throw GestletError("No frame has been pushed yet. Push those that show the gesture.") }
        let start = max(ticks - max(Int((seconds / taughtTickS).rounded(.toNearestOrEven)), 1), 0)
        let seen = (start..<ticks).filter { points(of: $0).contains(where: \.isFinite) }
        guard let firstSeen = seen.first, let lastSeen = seen.last else { return nil }
        let kept = max(firstSeen - 1, start)..<min(lastSeen + 2, ticks)
        let ownEvents = events.filter { $0.timeS >= time(of: start) || $0.timeS == heldSinceS }
        return Take(points: kept.flatMap(points), beganS: time(of: kept.lowerBound), events: ownEvents)
    }

    private func offset(_ tick: Int) -> Int { tick % maxExampleTicks * values }

    private func points(of tick: Int) -> ArraySlice<Float> { ring[offset(tick)..<offset(tick) + values] }

    private func time(of tick: Int) -> Double { lastS - Double(ticks - 1 - tick) * taughtTickS }
}
