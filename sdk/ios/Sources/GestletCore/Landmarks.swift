/// Lays MediaPipe's landmarks out as the points that a bundle reads. It needs no MediaPipe class.
public struct Landmarks {
    /// x and y as shares of the picture's width and height, and z as a share of its width.
    public typealias Point = SIMD3<Float>

    private let sources: [[Int]], hands: Int

    public init(manifest: Manifest) throws {
        sources = manifest.input.body_sources ?? []
        let rest = manifest.joints.dropFirst(sources.count)
        hands = rest.count / 21
        guard !manifest.isVideo, rest.count % 21 == 0, rest.first?.hasSuffix("wrist") != false else {
            throw GestletError("This bundle does not read MediaPipe's points. Train it with --input hands, body or body+hands.")
        }
    }

    /// The landmarks must come from an upright picture of `width` by `height`.
    public func points(
        width: Int, height: Int, hands found: [(isRight: Bool, points: [Point])] = [], body: [(point: Point, visibility: Float)] = []
    ) -> [Float] {
        let missing = Point(repeating: .nan)
        var slots = [[Point]?](repeating: nil, count: hands)
        for hand in found.prefix(hands) {
            let wanted = hand.isRight ? hands - 1 : 0
            slots[slots[wanted] == nil ? wanted : 1 - wanted] = hand.points
        }
        let joints = sources.map { group in
            group.reduce(Point.zero) { $0 + (body.indices.contains($1) && body[$1].visibility >= 0.5 ? body[$1].point : missing) } / Float(group.count)
        }
        let all = joints + slots.flatMap { $0 ?? Array(repeating: missing, count: 21) }
        return all.flatMap { [$0.x * Float(width), $0.y * Float(height), $0.z * Float(width)] }
    }
}
