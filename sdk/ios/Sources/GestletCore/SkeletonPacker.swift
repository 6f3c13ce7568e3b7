/// Turns an app's keypoints into a tick: each joint's coordinates, and then 1 if it is present.
struct SkeletonPacker {
    /// The last skeleton packed.
    private(set) var tick: [Float]
    private let joints: [String]
    private let axes: Int
    private let mirrored: Bool
    /// For each joint of the model, the app's joint that it reads. A mirror swaps left and right.
    private let sourceJoints: [Int]

    /// An app may give all three coordinates to a model that reads only two.
    private static let xyz = 3

    init(manifest: Manifest, mirrored: Bool) {
        let joints = manifest.joints
        self.joints = joints
        self.mirrored = mirrored
        axes = manifest.axes
        tick = Array(repeating: 0, count: joints.count * (manifest.axes + 1))
        sourceJoints = joints.indices.map { mirrored ? Self.opposite(of: $0, in: joints) : $0 }
    }

    func check(_ points: [Float]?) throws {
        guard let count = points?.count else { return }
        guard count == axes * joints.count || count == Self.xyz * joints.count else {
            throw GestletError("Got \(count) numbers, but the model reads \(axes) for each of \(joints).")
        }
    }

    mutating func pack(_ points: [Float]?) {
        tick.fillWithZeros()  // a missing joint is all zeros
        // Some trackers give zeros for nobody.
        guard let points, points.contains(where: { $0 != 0 }) else { return }
        let givenAxes = points.count / joints.count
        for joint in joints.indices {
            let source = sourceJoints[joint] * givenAxes
            guard points[source..<source + axes].allSatisfy({ $0.isFinite }) else { continue }
            let target = joint * (axes + 1)
            for axis in 0..<axes { tick[target + axis] = points[source + axis] }
            if mirrored { tick[target].negate() }
            tick[target + axes] = 1
        }
    }

    /// The same joint on the other side of the body, or `joint` itself if there is none.
    private static func opposite(of joint: Int, in joints: [String]) -> Int {
        let aroundLeft = joints[joint].split(separator: "left", omittingEmptySubsequences: false)
        let swapped = aroundLeft.map { $0.replacing("right", with: "left") }.joined(separator: "right")
        return joints.firstIndex(of: swapped) ?? joint
    }
}
