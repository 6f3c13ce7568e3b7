/// Lays ticks `intervalS` apart from the first frame on, and counts those that each frame fills.
public struct FrameClock {
    private let intervalS: Double
    private var originS = Double.nan, lastS = Double.nan
    private var ticks = 0, jumps = 0, stalls = 0, counted = 0

    public init(intervalS: Double) { self.intervalS = intervalS }

    public mutating func reset() { lastS = .nan }

    /// Returns how many ticks this frame fills (0: skip it), and whether it starts a new stream.
    public mutating func advance(_ timeS: Double) throws -> (filled: Int, fresh: Bool) {
        let (maxGapS, early, maxJumps, maxStalls, maxCounted) = (1.5, 0.25, 8, 300, 8)
        guard timeS.isFinite else { throw GestletError("timeS must be a finite number of seconds, got \(timeS).") }
        let spacing = timeS - lastS
        counted = spacing == 1 ? counted + 1 : 0
        guard abs(spacing) <= maxGapS else {
            (originS, lastS, ticks, jumps, stalls) = (timeS, timeS, 1, spacing > 0 ? jumps + 1 : 0, 0)
            if jumps < maxJumps { return (1, true) }
            let unit = spacing >= 1e6 ? "nanoseconds" : spacing >= 1e3 ? "microseconds" : "milliseconds"
            throw GestletError("Frames arrive \(spacing) apart, so timeS looks like \(unit). Pass seconds.")
        }
        guard spacing > 0 else {
            stalls += 1
            if stalls < maxStalls { return (0, false) }
            throw GestletError("timeS has not advanced for \(maxStalls) frames. Pass each frame's own time in seconds.")
        }
        let before = ticks
        (lastS, ticks, jumps, stalls) = (timeS, Int((timeS - originS) / intervalS + early) + 1, 0, 0)
        guard counted < maxCounted else { throw GestletError("timeS looks like a frame counter. Pass seconds.") }
        return (ticks - before, false)
    }
}
