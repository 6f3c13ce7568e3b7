import SwiftUI

@main
struct DemoApp: App {
    var body: some Scene {
        WindowGroup {
            TabView {
                LiveView().tabItem { Label("Live", systemImage: "hand.wave") }
                TeachView().tabItem { Label("Teach", systemImage: "graduationcap") }
                BenchmarkView().tabItem { Label("Benchmark", systemImage: "gauge") }
            }
            // Nobody touches the screen while they gesture, or while the benchmark runs.
            .onAppear { UIApplication.shared.isIdleTimerDisabled = true }
        }
    }
}
