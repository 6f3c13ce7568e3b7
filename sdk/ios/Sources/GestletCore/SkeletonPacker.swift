/// Turns an app's keypoints into a tick: each joint's coordinates, and then 1 if it is present.
struct SkeletonPacker {
    /// The last skeleton packed.
    private(set) var tick: [Float]
    private let joints: [String]
    private let axes: Int
    /// For each joint of the model, the one that it reads in a mirror, which swaps left and right.
    private let mirroredJoints: [Int]
    private let fewestJoints: Int

    init(manifest: Manifest) {
        let joints = manifest.joints
        self.joints = joints
        axes = manifest.axes
        tick = Array(repeating: 0, count: joints.count * (manifest.axes + 1))
        mirroredJoints = joints.indices.map { Self.opposite(of: $0, in: joints) }
        fewestJoints = manifest.input.any_hands == true ? handJoints : joints.count
    }

    func check(_ points: [Float]?) throws {
        guard let points, axes(of: points) == nil else { return }
        throw GestletError("Got \(points.count) numbers, but the model reads \(axes) for each of \(joints).")
    }

    mutating func pack(_ points: [Float]?, mirrored: Bool, scale: Float = 1) {
        tick.fill(0)  // a missing joint is all zeros
        // Some trackers give zeros for nobody.
        guard let points, let givenAxes = axes(of: points), points.contains(where: { $0 != 0 }) else { return }
        for joint in joints.indices {
            let source = (mirrored ? mirroredJoints[joint] : joint) * givenAxes
            guard source < points.count, points[source..<source + axes].allSatisfy(\.isFinite) else { continue }
            let target = joint * (axes + 1)
            for axis in 0..<axes { tick[target + axis] = points[source + axis] * scale }
            if mirrored { tick[target].negate() }
            tick[target + axes] = 1
        }
    }

    /// A coordinate in the last skeleton packed, or NaN.
    func coordinate(joint: Int, axis: Int) -> Float {
        let first = joint * (axes + 1)
        return joint < joints.count && tick[first + axes] > 0 ? tick[first + axis] : .nan
    }

    /// nil if the points do not fit.
    private func axes(of points: [Float]) -> Int? {
        switch points.count {
        case axes * joints.count, axes * fewestJoints: return axes
        case xyz * joints.count, xyz * fewestJoints: return xyz
        default: return nil
        }
    }

    /// The same joint on the other side of the body, or `joint` itself if there is none.
    private static func opposite(of joint: Int, in joints: [String]) -> Int {
        let aroundLeft = joints[joint].split(separator: "left", omittingEmptySubsequences: false)
        let swapped = aroundLeft.map { $0.replacing("right", with: "left") }.joined(separator: "right")
        return joints.firstIndex(of: swapped) ?? joint
    }
}
