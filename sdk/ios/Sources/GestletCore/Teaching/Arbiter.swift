/// Joins the events of trained and of taught gestures, so that one movement fires once. arbiter.py has the reasons.
struct Arbiter {
    private static let quietS = 0.6
    private static let lingeringS = 0.3
    private static let longestWaitS = 1.5

    private(set) var held: Event?
    private let trainedPoses: [String]
    private var waiting: Event?
    private var taughtS = -Double.infinity
    private var taughtPoseS = -Double.infinity

    init(trainedPoses: [String]) { self.trainedPoses = trainedPoses }

    mutating func reset() { self = Arbiter(trainedPoses: trainedPoses) }

    mutating func join(
        trained: FrameResult, taught: FrameResult, isUnderWay: Bool, timeS: Double
    ) -> (event: Event?, released: Event?) {
        var released = release(trained.released) ?? release(taught.released)
        if trained.event != nil && abs(timeS - taughtS) > Self.quietS { waiting = trained.event }
        if taught.held != nil { taughtPoseS = timeS }
        if let waits = waiting, taught.event != nil || hasLapsed(waits, trained: trained, timeS: timeS) {
            waiting = nil
        }
        let waitsWithPose = waiting.map { trainedPoses.contains($0.label) } == true
        let mustWait = isUnderWay || (waitsWithPose && abs(timeS - taughtPoseS) < Self.lingeringS)

        var event = taught.event
        if event != nil { taughtS = timeS }
        if let waits = waiting, !mustWait {
            event = waits.at(timeS, endS: waits.endS)
            waiting = nil
        }
        if event != nil && (waitsWithPose || event == taught.held) {
            released = released ?? endHold(timeS: timeS)
            held = event
        }
        return (event, released)
    }

    mutating func endHold(timeS: Double) -> Event? {
        defer { held = nil }
        return held?.at(timeS, endS: timeS)
    }

    /// Only a hold that the app was told of is released.
    mutating func release(_ released: Event?) -> Event? {
        guard let released, released.label == held?.label, released.startS == held?.startS else { return nil }
        held = nil
        return released
    }

    private func hasLapsed(_ event: Event, trained: FrameResult, timeS: Double) -> Bool {
        trainedPoses.contains(event.label) ? trained.held != event : abs(timeS - event.timeS) > Self.longestWaitS
    }
}
