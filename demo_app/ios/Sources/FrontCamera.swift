import AVFoundation
import Gestlet

/// Runs the front camera and a recognizer. It is `Sendable` because only `queue` touches what changes.
final class FrontCamera: NSObject, AVCaptureVideoDataOutputSampleBufferDelegate, @unchecked Sendable {
    enum Update: Sendable {
        case frame(FrameResult, instruction: String, taught: [TaughtGesture])
        case problem(String)
    }

    static let taughtFile = URL.documentsDirectory.appendingPathComponent("taught.json")
    static var device: AVCaptureDevice? {
        AVCaptureDevice.default(.builtInWideAngleCamera, for: .video, position: .front)
    }

    /// One for all screens, which take turns with the camera.
    private static let queue = DispatchQueue(label: "camera")

    let session = AVCaptureSession()
    private let output = AVCaptureVideoDataOutput()
    private var recognizer: Recognizer?
    private var lesson = Lesson(savingTo: FrontCamera.taughtFile)
    private var report: (@Sendable (Update) -> Void)?
    private var angle: CGFloat = 0

    func start(_ recognizer: Recognizer, report: @escaping @Sendable (Update) -> Void) {
        Self.queue.async { [self] in
            self.recognizer = recognizer
            self.report = report
            do {
                if session.inputs.isEmpty { try configure() }
                session.startRunning()
            } catch {
                report(.problem(error.localizedDescription))
            }
        }
    }

    func stop() {
        Self.queue.async { [self] in
            session.stopRunning()
            lesson.cancel()
        }
    }

    /// `angle` turns the frames upright.
    func turn(to angle: CGFloat) {
        Self.queue.async { [self] in
            self.angle = angle
            applyAngle()
            recognizer?.reset()  // or the jump in the picture would look like a swipe
        }
    }

    func teach(_ label: String) { Self.queue.async { [self] in lesson.begin(label) } }

    func forget(_ label: String) {
        Self.queue.async { [self] in
            if let recognizer { lesson.forget(label, in: recognizer) }
        }
    }

    func captureOutput(_ output: AVCaptureOutput, didOutput sample: CMSampleBuffer, from _: AVCaptureConnection) {
        guard let pixels = sample.imageBuffer, let recognizer else { return }
        let timeS = sample.presentationTimeStamp.seconds
        do {
            let result = try recognizer.push(pixels, timeS: timeS)
            let instruction = lesson.advance(recognizer, timeS: timeS)
            report?(.frame(result, instruction: instruction, taught: recognizer.taught))
        } catch {
            report?(.problem(error.localizedDescription))
        }
    }

    private func configure() throws {
        guard let device = Self.device else { throw GestletError("This device has no front camera.") }
        session.sessionPreset = .vga640x480
        session.addInput(try AVCaptureDeviceInput(device: device))
        session.addOutput(output)
        let format = kCVPixelFormatType_420YpCbCr8BiPlanarFullRange
        output.videoSettings = [kCVPixelBufferPixelFormatTypeKey as String: format]
        output.alwaysDiscardsLateVideoFrames = true
        output.setSampleBufferDelegate(self, queue: Self.queue)
        applyAngle()
    }

    private func applyAngle() {
        guard let connection = output.connection(with: .video), connection.isVideoRotationAngleSupported(angle) else {
            return
        }
        connection.videoRotationAngle = angle
    }
}
