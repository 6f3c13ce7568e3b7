import AVFoundation
import Gestlet
import SwiftUI

/// The camera's picture and the last events, with a screen's own controls below them or beside them.
struct CameraScreen<Controls: View>: View {
    @ObservedObject var camera: LiveCamera
    let bundle: BuiltInBundle
    @ViewBuilder let controls: () -> Controls
    @Environment(\.verticalSizeClass) private var height

    var body: some View {
        let layout = height == .compact ? AnyLayout(HStackLayout()) : AnyLayout(VStackLayout())
        layout {
            CameraPreview(preview: camera.preview)
            ScrollView {
                VStack(spacing: 8) {
                    if let problem = camera.problem { Text(verbatim: problem).foregroundStyle(.red) }
                    Text(verbatim: camera.events.joined(separator: "  ")).font(.title2.bold())
                    controls()
                }
            }
        }
        .padding()
        .task(id: bundle) { await camera.start(bundle) }
        .onDisappear { camera.front.stop() }
    }
}

private struct CameraPreview: UIViewRepresentable {
    final class Surface: UIView {
        override func layoutSubviews() {
            super.layoutSubviews()
            layer.sublayers?.first?.frame = bounds
        }
    }

    let preview: AVCaptureVideoPreviewLayer

    func makeUIView(context: Context) -> Surface {
        let view = Surface()
        view.layer.addSublayer(preview)
        return view
    }

    func updateUIView(_ view: Surface, context: Context) {}
}
