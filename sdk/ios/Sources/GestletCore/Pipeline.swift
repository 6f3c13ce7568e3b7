/// The way from ticks to events for one model: the clock, the model and the trigger.
final class Pipeline {
    private(set) var result: FrameResult
    /// Whether the last frame started a new stream.
    private(set) var startedStream = false
    var onStage: ((_ stage: String, _ duration: Duration) -> Void)?
    /// While a clip is classified, it is told each step.
    var votes: Votes?

    private let model: Model
    private var clock: FrameClock
    private var trigger: Trigger
    private var streamBeganS = 0.0
    private var nowS = 0.0

    var hasStarted: Bool { clock.hasStarted }

    /// Only `allowed` labels fire.
    init(labels: [String], intervalS: Double, settings: TriggerSettings, model: Model, allowed: Set<String>?) {
        self.model = model
        result = FrameResult(labels: labels)
        clock = FrameClock(intervalS: intervalS)
        let muted = labels.indices.filter { allowed?.contains(labels[$0]) == false }
        trigger = Trigger(settings, classes: labels.count, muted: Set(muted))
    }

    /// Returns how many ticks the frame fills. `feed` must follow.
    func advance(_ timeS: Double) throws -> Int {
        let (filled, startsStream) = try timed("clock") { try clock.advance(timeS) }
        startedStream = startsStream
        if filled > 0 { nowS = timeS }
        result.event = nil
        result.released = nil
        if startsStream {
            result.released = release()  // a hold does not outlast a gap in the stream
            model.reset()
            trigger.reset()
            result.scores.fill(0)
            result.scores[noneIndex] = 1
            streamBeganS = timeS
        }
        return filled
    }

    func feed<Value>(_ tick: [Value], filled: Int) throws {
        for _ in 0..<filled {
            let began = onStage == nil ? nil : ContinuousClock.now
            guard try tick.withUnsafeBytes({ try model.add($0) }) else { continue }
            if let began { onStage?("model", .now - began) }
            endStep()
        }
    }

    func release() -> Event? {
        guard result.held != nil else { return nil }
        trigger.release()
        return takeRelease()
    }

    func reset() {
        clock.reset()
        result.held = nil
    }

    func timed<Value>(_ stage: String, _ work: () throws -> Value) rethrows -> Value {
        guard let onStage else { return try work() }
        let began = ContinuousClock.now
        let value = try work()
        onStage(stage, .now - began)
        return value
    }

    private func endStep() {
        result.scores.overwrite(with: model.scores)
        votes?.add(model)
        let fired = timed("trigger") { trigger.update(result.scores, timeS: nowS) }
        if trigger.released != nil { result.released = takeRelease() }
        guard let fired else { return }
        let startS = max(nowS - Double(max(model.agoS[0], 0)), streamBeganS)
        let endS = fired == trigger.held ? nowS : max(nowS - Double(max(model.agoS[1], 0)), startS)
        let score = result.scores[fired]
        result.event = Event(label: result.labels[fired], score: score, timeS: nowS, startS: startS, endS: endS)
        if fired == trigger.held { result.held = result.event }
    }

    private func takeRelease() -> Event? {
        defer { result.held = nil }
        return result.held?.at(nowS, endS: trigger.released?.endS ?? nowS)
    }
}
