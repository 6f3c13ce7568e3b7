import AVFoundation
import Combine
import Gestlet

/// Runs the front camera and the recognizer on one serial queue, and publishes the results on the main one.
final class LiveCamera: NSObject, ObservableObject, AVCaptureVideoDataOutputSampleBufferDelegate {
    @Published var result: FrameResult?
    @Published var events: [String] = []
    @Published var problem: String?

    let session = AVCaptureSession()
    private let queue = DispatchQueue(label: "camera")
    private var recognizer: Recognizer?

    func start() async {
        do {
            guard await AVCaptureDevice.requestAccess(for: .video) else { throw GestletError("Allow the camera in Settings.") }
            // The starter names directions as a mirror shows them. For a bundle of your own, leave `mirrored` out.
            let loaded = try await Recognizer.load(starter, options: Options(mirrored: true))
            try queue.sync {
                recognizer = loaded
                if session.inputs.isEmpty { try configure() }
            }
            if !Task.isCancelled { queue.async { self.session.startRunning() } }
        } catch {
            report(error)
        }
    }

    func stop() { queue.async { self.session.stopRunning() } }

    private func configure() throws {
        guard let camera = AVCaptureDevice.default(.builtInWideAngleCamera, for: .video, position: .front) else {
            throw GestletError("This device has no front camera.")
        }
        let output = AVCaptureVideoDataOutput()
        output.videoSettings = [kCVPixelBufferPixelFormatTypeKey as String: kCVPixelFormatType_420YpCbCr8BiPlanarFullRange]
        output.alwaysDiscardsLateVideoFrames = true
        output.setSampleBufferDelegate(self, queue: queue)
        session.sessionPreset = .vga640x480
        session.addInput(try AVCaptureDeviceInput(device: camera))
        session.addOutput(output)
        // The angle that makes this camera upright differs between models, so ask for it.
        let angle = AVCaptureDevice.RotationCoordinator(device: camera, previewLayer: nil).videoRotationAngleForHorizonLevelCapture
        output.connection(with: .video)?.videoRotationAngle = angle
    }

    func captureOutput(_ output: AVCaptureOutput, didOutput sample: CMSampleBuffer, from connection: AVCaptureConnection) {
        guard let pixels = sample.imageBuffer, let recognizer else { return }
        do {
            let result = try recognizer.push(pixels, timeS: sample.presentationTimeStamp.seconds)
            DispatchQueue.main.async {
                self.result = result
                if let event = result.event { self.events = [event.label] + self.events.prefix(4) }
            }
        } catch {
            report(error)
        }
    }

    private func report(_ error: Error) { DispatchQueue.main.async { self.problem = error.localizedDescription } }
}
