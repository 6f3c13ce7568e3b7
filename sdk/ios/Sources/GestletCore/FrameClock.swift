/// Lays ticks `intervalS` apart from the first frame on, and counts those that each frame fills.
public struct FrameClock {
    /// A jump in time larger than this, either way, starts a new stream.
    private static let maxGapS = 1.5
    /// A frame may serve a tick this share of an interval ahead of it, which absorbs jitter.
    private static let early = 0.25
    /// A camera may pause now and then, but so many jumps in a row mean a wrong unit.
    private static let maxJumps = 8
    /// Ten seconds at 30 fps.
    private static let maxStalls = 300
    /// Frames in a row that lie exactly 1 apart, as no camera's times do.
    private static let maxCounted = 8

    private let intervalS: Double
    private var originS = Double.nan
    private var lastS = Double.nan
    private var ticks = 0

    // How many frames in a row have jumped ahead, stood still, or gone up by exactly 1.
    private var jumps = 0
    private var stalls = 0
    private var counted = 0

    var hasStarted: Bool { !lastS.isNaN }

    public init(intervalS: Double) { self.intervalS = intervalS }

    public mutating func reset() { lastS = .nan }

    /// Returns how many ticks this frame fills (0: skip it), and whether it starts a new stream.
    public mutating func advance(_ timeS: Double) throws -> (filled: Int, startsStream: Bool) {
        guard timeS.isFinite else {
            throw GestletError("timeS must be a finite number of seconds, got \(timeS).")
        }
        let spacing = timeS - lastS  // NaN at the first frame
        counted = spacing == 1 ? counted + 1 : 0
        if spacing.isNaN || abs(spacing) > Self.maxGapS {
            try startStream(at: timeS, spacing: spacing)
            return (filled: 1, startsStream: true)
        }
        if spacing <= 0 {
            try stall()
            return (filled: 0, startsStream: false)
        }
        return (filled: try moveOn(to: timeS), startsStream: false)
    }

    private mutating func startStream(at timeS: Double, spacing: Double) throws {
        jumps = spacing > 0 ? jumps + 1 : 0
        stalls = 0
        originS = timeS
        lastS = timeS
        ticks = 1
        if jumps >= Self.maxJumps {
            throw GestletError(
                "Frames arrive \(spacing) apart, so timeS looks like \(likelyUnit(spacing)). Pass seconds.")
        }
    }

    private mutating func stall() throws {
        stalls += 1
        if stalls >= Self.maxStalls {
            throw GestletError(
                "timeS has not advanced for \(Self.maxStalls) frames. Pass each frame's own time in seconds.")
        }
    }

    /// Returns how many ticks have fallen due.
    private mutating func moveOn(to timeS: Double) throws -> Int {
        lastS = timeS
        jumps = 0
        stalls = 0
        if counted >= Self.maxCounted {
            throw GestletError(
                "timeS goes up by exactly 1 each frame, so it looks like a frame counter. Pass seconds.")
        }
        let due = Int((timeS - originS) / intervalS + Self.early) + 1
        let filled = due - ticks
        ticks = due
        return filled
    }

    private func likelyUnit(_ spacing: Double) -> String {
        if spacing >= 1e6 { return "nanoseconds" }
        if spacing >= 1e3 { return "microseconds" }
        return "milliseconds"
    }
}
