// refusals.py gives the reasons.
private let fewestTicks: Float = 4
private let coveredEnd = 0.35
private let eventErrorS = 0.1

func unseen(_ figure: Figure) -> BadExampleError {
    BadExampleError(
        description: "There is no \(figure == .hands ? "hand" : "body") in view, or only for a moment. "
            + "Show the gesture nearer, and in good light.",
        reason: .unseen)
}

extension Lesson {
    /// Throws if an example is not to be taught. `trainedLike` is the trained gesture that it was taken for.
    func check(label: String, known: [Example], trainedLike: String?, figure: Figure) throws {
        if seenTicks < fewestTicks { throw unseen(figure) }
        let mostLike = known.indices.filter { likeness[$0] > 0 }.max { likeness[$0] < likeness[$1] }
        let like = mostLike.map { known[$0].label } ?? trainedLike ?? label
        if like != label {
            let message = "The gesture is too like \"\(like)\", which is known already. Choose one that differs more."
            throw BadExampleError(description: message, reason: .tooLike, like: like)
        }
        if isOrdinary && mostLike == nil {
            let message = "The gesture is too like ordinary movement. Make it larger, or give it a clearer pose."
            throw BadExampleError(description: message, reason: .ordinary)
        }
    }

    /// The trained gesture that is the whole example.
    func takenFor(in take: Recent.Take, poses: [String]) -> String? {
        let ofItsKind = take.events.filter { poses.contains($0.label) == held }
        guard ofItsKind.count == 1, let event = ofItsKind.first else { return nil }
        let slackS = coveredEnd * (endS - startS) + eventErrorS
        let covers = event.startS - take.beganS <= startS + slackS && event.endS - take.beganS >= endS - slackS
        return held || covers ? event.label : nil
    }
}
