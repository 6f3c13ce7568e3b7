// Copy this file into an app that has the MediaPipeTasksVision pod; a Swift package cannot depend
// on a pod. That library reports usage to Google: see docs/privacy.md.
import Gestlet
import MediaPipeTasksVision

/// Feeds a keypoint bundle from MediaPipe Tasks.
struct MediaPipeAdapter {
    private let recognizer: Recognizer
    private let landmarks: Landmarks

    init(_ recognizer: Recognizer) throws {
        self.recognizer = recognizer
        landmarks = try Landmarks(manifest: recognizer.manifest)
    }

    /// The results must come from an upright picture of `width` by `height`.
    func push(
        timeS: Double,
        width: Int,
        height: Int,
        hands: HandLandmarkerResult? = nil,
        pose: PoseLandmarkerResult? = nil
    ) throws -> FrameResult {
        let points = landmarks.points(
            width: width, height: height, hands: foundHands(hands), body: foundBody(pose))
        return try recognizer.pushKeypoints(points, timeS: timeS)
    }

    private func foundHands(_ result: HandLandmarkerResult?) -> [Landmarks.Hand] {
        guard let result else { return [] }
        return zip(result.handedness, result.landmarks).map { sides, marks in
            (isRight: sides.first?.categoryName == "Right", points: marks.map(point))
        }
    }

    private func foundBody(_ result: PoseLandmarkerResult?) -> [Landmarks.BodyPoint] {
        guard let marks = result?.landmarks.first else { return [] }
        return marks.map { (point: point($0), visibility: $0.visibility?.floatValue ?? 1) }
    }

    private func point(_ mark: NormalizedLandmark) -> Landmarks.Point {
        Landmarks.Point(mark.x, mark.y, mark.z)
    }
}
