/// Joins the followers of a body and of hands into one skeleton.
final class Tracker {
    /// The body's joints and then each hand's, with NaN where missing.
    private(set) var points: [Float]
    /// Those in the last frame.
    private(set) var hands: [Hand] = []

    private let body: BodyFollower?
    private let follower: HandFollower?
    private var steadyHands: [SteadyHand]

    convenience init(hands: Int, backend: Backend) throws {
        self.init(body: nil, follower: try Self.follower(of: hands, graphs: GraphFolder(.hands, backend: backend)))
    }

    convenience init(of bundle: ModelBundle, backend: Backend) throws {
        let manifest = bundle.manifest
        guard manifest.tracksBody || manifest.trackedHands > 0 else {
            throw GestletError("This bundle was trained on keypoint files, so it has no tracker. Use pushKeypoints.")
        }
        var follower: HandFollower?
        if manifest.trackedHands > 0 {
            let folder = try Self.ownGraphs("hands", in: bundle, backend) ?? GraphFolder(.hands, backend: backend)
            follower = try Self.follower(of: manifest.trackedHands, graphs: folder)
        }
        self.init(body: manifest.tracksBody ? try Self.bodyFollower(of: bundle, backend) : nil, follower: follower)
    }

    private init(body: BodyFollower?, follower: HandFollower?) {
        let handCount = follower?.count ?? 0
        self.body = body
        self.follower = follower
        steadyHands = Array(repeating: SteadyHand(), count: handCount)
        points = Array(repeating: .nan, count: (body?.points.count ?? 0) + handCount * xyz * handJoints)
    }

    func reset() {
        body?.reset()
        follower?.reset()
        for slot in steadyHands.indices { steadyHands[slot].reset() }
        hands.removeAll(keepingCapacity: true)
    }

    func track(_ picture: Picture, timeS: Double) throws {
        points.fill(.nan)
        hands.removeAll(keepingCapacity: true)
        if let body {
            try body.follow(picture, timeS: timeS)
            points.overwrite(with: body.points)
        }
        guard let follower else { return }
        try follower.follow(picture, timeS: timeS)
        for slot in steadyHands.indices {
            guard let joints = follower.points(slot) else {
                steadyHands[slot].reset()
                continue
            }
            points.overwrite(with: joints, at: points.count - (steadyHands.count - slot) * joints.count)
            let hand = steadyHands[slot].update(
                joints, isRight: follower.isRight(slot), width: picture.width, height: picture.height, timeS: timeS)
            hands.append(hand)
        }
    }

    private static func ownGraphs(_ part: String, in bundle: ModelBundle, _ backend: Backend) throws -> GraphFolder? {
        let path = "tracker/\(part)/\(backend.name)"
        guard bundle.has("\(path)/graphs.json") else { return nil }
        return try GraphFolder(backend: backend) { try bundle.checked("\(path)/\($0)") }
    }

    private static func follower(of hands: Int, graphs folder: GraphFolder) throws -> HandFollower {
        let graphs = try LoadedGraphs(folder, detections: HandFollower.detections, joints: handJoints, scores: 2)
        return HandFollower(graphs: graphs, count: hands)
    }

    private static func bodyFollower(of bundle: ModelBundle, _ backend: Backend) throws -> BodyFollower {
        guard let folder = try ownGraphs("body", in: bundle, backend) else {
            throw GestletError("\(bundle.folder.path) has no body tracker for \(backend.name). Run `gestlet upgrade`.")
        }
        let joints = BodyFollower.pointCount
        let graphs = try LoadedGraphs(folder, detections: 1, joints: joints, scores: joints + 1)
        return BodyFollower(graphs: graphs, sources: bundle.manifest.input.body_sources ?? [])
    }
}
