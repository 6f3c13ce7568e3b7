import AVFoundation
import Combine
import Gestlet

/// What a screen shows of the camera and its recognizer.
@MainActor
final class LiveCamera: ObservableObject {
    @Published private(set) var result: FrameResult?
    @Published private(set) var events: [String] = []
    @Published private(set) var taught: [TaughtGesture] = []
    @Published private(set) var instruction = ""
    @Published private(set) var problem: String?

    let front = FrontCamera()
    let preview = AVCaptureVideoPreviewLayer()
    private var rotation: AVCaptureDevice.RotationCoordinator?
    private var watchers: Set<AnyCancellable> = []

    func start(_ bundle: BuiltInBundle) async {
        do {
            guard await AVCaptureDevice.requestAccess(for: .video) else {
                throw GestletError("Allow the camera in Settings.")
            }
            let file = FrontCamera.taughtFile
            let hasTaught = bundle == .starterHands && FileManager.default.fileExists(atPath: file.path)
            // The starters name directions as a mirror shows them. For a bundle of your own, leave `mirrored` out.
            let options = Options(mirrored: true, taught: hasTaught ? file : nil)
            let recognizer = try await Recognizer.load(bundle, options: options)
            if Task.isCancelled { return }
            if rotation == nil { followRotation() }
            front.start(recognizer) { [weak self] update in
                guard let self else { return }
                Task { @MainActor in self.show(update) }
            }
        } catch {
            problem = error.localizedDescription
        }
    }

    /// The angle that makes this camera upright differs between models, so ask for it.
    private func followRotation() {
        guard let device = FrontCamera.device else { return }
        preview.session = front.session
        let coordinator = AVCaptureDevice.RotationCoordinator(device: device, previewLayer: preview)
        rotation = coordinator
        coordinator.publisher(for: \.videoRotationAngleForHorizonLevelCapture)
            .removeDuplicates()
            .sink { [front] angle in front.turn(to: angle) }
            .store(in: &watchers)
    }

    private func show(_ update: FrontCamera.Update) {
        switch update {
        case .problem(let message):
            problem = message
        case .frame(let result, let instruction, let taught):
            self.result = result
            self.instruction = instruction
            self.taught = taught
            problem = nil
            if let event = result.event { events = [event.label] + events.prefix(3) }
            turnPreview()
        }
    }

    /// At each frame, since the preview has no connection until the camera runs.
    private func turnPreview() {
        guard let angle = rotation?.videoRotationAngleForHorizonLevelPreview, let connection = preview.connection,
            connection.videoRotationAngle != angle, connection.isVideoRotationAngleSupported(angle)
        else { return }
        connection.videoRotationAngle = angle
    }
}
