import Gestlet
import SwiftUI

/// Name a gesture, show it after a countdown, and try it.
struct TeachView: View {
    @StateObject private var camera = LiveCamera()
    @State private var name = ""
    @FocusState private var isTyping: Bool

    var body: some View {
        CameraScreen(camera: camera, bundle: .starterHands) {
            Text(verbatim: camera.instruction).font(.headline)
            HStack {
                TextField("The gesture's name", text: $name).textFieldStyle(.roundedBorder).focused($isTyping)
                Button("Show it") {
                    isTyping = false
                    camera.front.teach(name)
                }
                .disabled(name.isEmpty)
            }
            ForEach(camera.taught, id: \.label) { gesture in
                HStack {
                    Text(verbatim: "\(gesture.label): \(gesture.examples) of 3")
                    Spacer()
                    Button("Forget it", role: .destructive) { camera.front.forget(gesture.label) }
                }
            }
            if !camera.taught.isEmpty { ShareLink("Share what is taught", item: FrontCamera.taughtFile) }
        }
        .buttonStyle(.bordered)
    }
}
