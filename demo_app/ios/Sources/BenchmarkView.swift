import Gestlet
import SwiftUI

/// The benchmark screen: measures the starter, and offers the JSON to share.
struct BenchmarkView: View {
    @State private var report = ""
    @State private var running = false

    var body: some View {
        VStack {
            HStack {
                Button(running ? "Measuring, for about a minute…" : "Measure") {
                    running = true
                    Task {
                        do {
                            report = try await Task.detached { try measure() }.value
                        } catch {
                            report = error.localizedDescription
                        }
                        running = false
                    }
                }
                ShareLink(item: report).disabled(report.isEmpty)
            }
            .buttonStyle(.bordered)
            .disabled(running)
            ScrollView { Text(verbatim: report).font(.caption.monospaced()) }
        }
        .padding()
    }
}

private func measure() throws -> String {
    let bundle = try ModelBundle(folder: BuiltInBundle.starter.folder)
    let benchmark = Benchmark(bundle: bundle, backend: CoreMLBackend(), throttling: throttling)
    // The defaults of `gestlet benchmark` on a device.
    let json = try benchmark.run(facts: deviceFacts(), seconds: 30, sustainS: 60)
    return String(decoding: json, as: UTF8.self)
}

private func throttling() -> [String]? {
    let state = ProcessInfo.processInfo.thermalState
    return state == .nominal ? [] : ["thermal state \(state.rawValue)"]
}

private func deviceFacts() -> [String: Any] {
    var system = utsname()
    uname(&system)
    let board = withUnsafeBytes(of: system.machine) { name in
        String(decoding: name.prefix { $0 != 0 }, as: UTF8.self)
    }
    let version = ProcessInfo.processInfo.operatingSystemVersionString
    return [
        "device": "ios",
        "board": board,
        "os": "iOS \(version)",
        "architecture": "arm64",
        "versions": ["coreml": version],
    ]
}
