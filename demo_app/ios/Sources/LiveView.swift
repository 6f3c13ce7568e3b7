import Gestlet
import SwiftUI

/// Either starter, with its live scores and the pose that is being held.
struct LiveView: View {
    @StateObject private var camera = LiveCamera()
    @State private var bundle = BuiltInBundle.starterHands

    var body: some View {
        CameraScreen(camera: camera, bundle: bundle) {
            Picker("Model", selection: $bundle) {
                ForEach([BuiltInBundle.starterHands, .starter], id: \.self) { Text(verbatim: $0.rawValue) }
            }
            .pickerStyle(.segmented)
            if let result = camera.result {
                Text(verbatim: result.held.map { "Holding \($0.label)" } ?? "Show one of these.")
                ForEach(1..<result.labels.count, id: \.self) { index in
                    HStack {
                        Text(verbatim: result.labels[index]).frame(width: 120, alignment: .leading)
                        ProgressView(value: min(result.scores[index], 1))
                    }
                }
            }
        }
    }
}
