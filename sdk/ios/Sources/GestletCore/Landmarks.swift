/// Lays MediaPipe's landmarks out as the points that a bundle reads. It needs no MediaPipe class.
public struct Landmarks {
    /// x and y as shares of the picture's width and height, and z as a share of its width.
    public typealias Point = SIMD3<Float>
    public typealias Hand = (isRight: Bool, points: [Point])
    public typealias BodyPoint = (point: Point, visibility: Float)

    /// How many points MediaPipe gives for a hand.
    private static let handPoints = 21
    /// Below this, a point is more likely hidden than seen.
    private static let minVisibility: Float = 0.5
    private static let missing = Point(repeating: .nan)
    private static let missingHand = Array(repeating: missing, count: handPoints)

    private let bodySources: [[Int]]
    private let handCount: Int

    public init(manifest: Manifest) throws {
        bodySources = manifest.input.body_sources ?? []
        let slotJoints = manifest.joints.dropFirst(bodySources.count)
        handCount = slotJoints.count / Self.handPoints
        let wholeHands = slotJoints.count.isMultiple(of: Self.handPoints)
        let wristFirst = slotJoints.first?.hasSuffix("wrist") ?? true
        guard !manifest.isVideo, wholeHands, wristFirst else {
            throw GestletError(
                "This bundle does not read MediaPipe's points. "
                    + "Train it with --input hands, body or body+hands.")
        }
    }

    /// The landmarks must come from an upright picture of `width` by `height`.
    public func points(width: Int, height: Int, hands: [Hand] = [], body: [BodyPoint] = []) -> [Float] {
        let joints = bodySources.map { mean(of: $0, in: body) } + slotJoints(of: hands)
        return joints.flatMap { [$0.x * Float(width), $0.y * Float(height), $0.z * Float(width)] }
    }

    private func mean(of sources: [Int], in body: [BodyPoint]) -> Point {
        var sum = Point.zero
        for source in sources {
            let isSeen = body.indices.contains(source) && body[source].visibility >= Self.minVisibility
            sum += isSeen ? body[source].point : Self.missing
        }
        return sum / Float(sources.count)
    }

    /// The model has a slot for each hand that it reads, the left first.
    private func slotJoints(of hands: [Hand]) -> [Point] {
        var slots = [[Point]?](repeating: nil, count: handCount)
        for hand in hands.prefix(handCount) {
            let ownSlot = hand.isRight ? handCount - 1 : 0
            // MediaPipe sometimes calls both hands left, or both right.
            let slot = slots[ownSlot] == nil ? ownSlot : 1 - ownSlot
            slots[slot] = hand.points
        }
        return slots.flatMap { $0 ?? Self.missingHand }
    }
}
