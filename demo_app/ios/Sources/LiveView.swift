import AVFoundation
import SwiftUI

/// The camera, live scores and the last events.
struct LiveView: View {
    @StateObject private var camera = LiveCamera()

    var body: some View {
        VStack(spacing: 8) {
            CameraPreview(session: camera.session).aspectRatio(3 / 4, contentMode: .fit)
            Text(camera.problem ?? "Swipe a hand, or draw a circle.")
            if let result = camera.result {
                ForEach(1..<result.labels.count, id: \.self) { index in
                    HStack {
                        Text(verbatim: result.labels[index]).frame(width: 70, alignment: .leading)
                        ProgressView(value: min(result.scores[index], 1))
                    }
                }
            }
            Text(verbatim: camera.events.joined(separator: "  ")).font(.title2.bold())
        }
        .padding()
        .task { await camera.start() }
        .onDisappear { camera.stop() }
    }
}

private struct CameraPreview: UIViewRepresentable {
    final class Surface: UIView {
        override class var layerClass: AnyClass { AVCaptureVideoPreviewLayer.self }
    }

    let session: AVCaptureSession

    func makeUIView(context: Context) -> Surface {
        let view = Surface()
        (view.layer as? AVCaptureVideoPreviewLayer)?.session = session
        return view
    }

    func updateUIView(_ view: Surface, context: Context) {}
}
