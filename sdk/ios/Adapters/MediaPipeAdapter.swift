// Copy this file into an app that has the MediaPipeTasksVision pod; a Swift package cannot depend on a pod.
// That library reports usage to Google: see docs/privacy.md.
import Gestlet
import MediaPipeTasksVision

/// Feeds a keypoint bundle from MediaPipe Tasks.
struct MediaPipeAdapter {
    private let recognizer: Recognizer, landmarks: Landmarks

    init(_ recognizer: Recognizer) throws {
        self.recognizer = recognizer
        landmarks = try Landmarks(manifest: recognizer.manifest)
    }

    /// The results must come from an upright picture of `width` by `height`.
    func push(timeS: Double, width: Int, height: Int, hands: HandLandmarkerResult? = nil, pose: PoseLandmarkerResult? = nil) throws -> FrameResult {
        func point(_ mark: NormalizedLandmark) -> Landmarks.Point { Landmarks.Point(mark.x, mark.y, mark.z) }
        let found = zip(hands?.handedness ?? [], hands?.landmarks ?? []).map { (isRight: $0.first?.categoryName == "Right", points: $1.map(point)) }
        let body = (pose?.landmarks.first ?? []).map { (point: point($0), visibility: $0.visibility?.floatValue ?? 1) }
        return try recognizer.pushKeypoints(landmarks.points(width: width, height: height, hands: found, body: body), timeS: timeS)
    }
}
