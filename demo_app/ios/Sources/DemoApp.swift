import SwiftUI

let starter = Bundle.main.url(forResource: "starter", withExtension: "gestlet")!

@main
struct DemoApp: App {
    var body: some Scene {
        WindowGroup {
            TabView {
                LiveView().tabItem { Label("Live", systemImage: "hand.wave") }
                BenchmarkView().tabItem { Label("Benchmark", systemImage: "gauge") }
            }
        }
    }
}
