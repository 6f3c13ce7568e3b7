import Foundation
import GestletCore

/// Times a `Recognizer`, and gives the JSON of `gestlet benchmark --json`. It uses only Foundation.
struct Benchmark {
    private static let frameS = 1 / Double(Footage.fps)
    /// Fewer give too few steps for a median.
    private static let minFrames = 2 * Footage.fps
    /// The thermal state changes slowly, and reading it takes time.
    private static let readingEveryFrames = 2 * Footage.fps

    private let bundle: ModelBundle
    private let backend: Backend
    private let throttling: () -> [String]?
    private let footage: Footage

    /// `throttling` tells what holds the CPU back now, or nil if the device does not say.
    init(bundle: ModelBundle, backend: Backend, throttling: @escaping () -> [String]?) {
        self.bundle = bundle
        self.backend = backend
        self.throttling = throttling
        footage = Footage(manifest: bundle.manifest)
    }

    /// How many frames fill the model's first step.
    private var framesPerStep: Int {
        let timing = bundle.manifest.timing
        return Int(Double(timing.frames) * timing.interval_s * Double(Footage.fps)) + 1
    }

    func run(facts: [String: Any], seconds: Double, sustainS: Double) throws -> Data {
        let frameCount = max(Int(seconds * Double(Footage.fps)), Self.minFrames, 2 * framesPerStep)
        var result = facts
        result["model"] = bundle.manifest.model
        result["input"] = footage.name
        result["formats"] = [backend.name: try measure(frameCount: frameCount)]
        result["skipped"] = [String: String]()
        result["sustained"] = NSNull()
        if sustainS > 0 { result["sustained"] = try sustain(seconds: sustainS) }
        return try JSONSerialization.data(withJSONObject: result, options: [.prettyPrinted, .sortedKeys])
    }

    private func measure(frameCount: Int) throws -> [String: Any] {
        let beganS = nowS()
        let recognizer = try Recognizer(bundle: bundle, backend: backend)
        for index in 0..<framesPerStep { try footage.push(index, to: recognizer) }
        let startupS = nowS() - beganS

        // Once as it is, and once with a stopwatch on each stage, which has a cost of its own.
        let firstPass = framesPerStep..<framesPerStep + frameCount
        let secondPass = firstPass.upperBound..<firstPass.upperBound + frameCount
        let beganCpuS = cpuS()
        let pushTimesMs = try timePushes(to: recognizer, frames: firstPass)
        let cpuShare = (cpuS() - beganCpuS) / (Double(frameCount) * Self.frameS)
        var timesMs = try timeStages(of: recognizer, frames: secondPass)
        timesMs["push"] = pushTimesMs

        let format = bundle.manifest.formats[backend.name]!  // the recognizer was loaded from it
        return [
            "precision": format.precision,
            "size_bytes": try sizeBytes(of: format),
            "stages": timesMs.mapValues(percentiles),
            "cpu_share": cpuShare,
            "cpu_ms_per_s": cpuShare * 1e3,
            "startup_s": startupS,
            "memory_mb": peakMemoryMB(),
            "checks_passed": try Checks(bundle: bundle).pass(backend),
        ]
    }

    private func timePushes(to recognizer: Recognizer, frames: Range<Int>) throws -> [Double] {
        try frames.map { index in
            let beganS = nowS()
            try footage.push(index, to: recognizer)
            return (nowS() - beganS) * 1e3
        }
    }

    private func timeStages(of recognizer: Recognizer, frames: Range<Int>) throws -> [String: [Double]] {
        var timesMs = [String: [Double]]()
        recognizer.onStage = { stage, duration in
            timesMs[stage, default: []].append(duration / Duration.milliseconds(1))
        }
        defer { recognizer.onStage = nil }
        for index in frames { try footage.push(index, to: recognizer) }
        return timesMs
    }

    /// Pushes at a camera's pace, with cold caches between frames, and watches the thermal state.
    private func sustain(seconds: Double) throws -> [String: Any] {
        let recognizer = try Recognizer(bundle: bundle, backend: backend)
        var throttlingSeen = throttling().map { Set($0) }
        var lateFrames = 0
        var usedCpuS = 0.0
        let beganS = nowS()
        for index in 0..<Int(seconds * Double(Footage.fps)) {
            let waitS = beganS + Double(index) * Self.frameS - nowS()
            if waitS > 0 { Thread.sleep(forTimeInterval: waitS) }
            if waitS < -Self.frameS { lateFrames += 1 }

            let beganCpuS = cpuS()
            try footage.push(index, to: recognizer)
            usedCpuS += cpuS() - beganCpuS

            if index % Self.readingEveryFrames == Self.readingEveryFrames / 2 {
                throttlingSeen?.formUnion(throttling() ?? [])
            }
        }
        return [
            "seconds": seconds,
            "cpu_share": usedCpuS / seconds,
            "late_frames": lateFrames,
            "throttling": throttlingSeen.map { $0.sorted() as Any } ?? NSNull(),
            // iOS tells only a thermal state.
            "temperature_start_c": NSNull(),
            "temperature_max_c": NSNull(),
        ]
    }

    private func sizeBytes(of format: Manifest.Format) throws -> Int {
        var total = 0
        for file in bundle.manifest.files.keys where file.hasPrefix(format.path) {
            total += try Data(contentsOf: bundle.folder.appendingPathComponent(file)).count
        }
        return total
    }

    /// No sample is dropped, however slow.
    private func percentiles(_ timesMs: [Double]) -> [String: Double] {
        let sorted = timesMs.sorted()
        func percentile(_ percent: Int) -> Double { sorted[sorted.count * percent / 100] }
        return [
            "median_ms": percentile(50),
            "p95_ms": percentile(95),
            "p99_ms": percentile(99),
            "calls": Double(sorted.count),
        ]
    }

    private func nowS() -> Double { Double(DispatchTime.now().uptimeNanoseconds) / 1e9 }

    private func cpuS() -> Double {
        var time = timespec()
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time)
        return Double(time.tv_sec) + Double(time.tv_nsec) / 1e9
    }

    private func peakMemoryMB() -> Double {
        var usage = rusage()
        getrusage(0, &usage)  // RUSAGE_SELF, whose type differs between systems
        #if os(Linux)
        return Double(usage.ru_maxrss) * 1024 / 1e6
        #else
        return Double(usage.ru_maxrss) / 1e6
        #endif
    }
}
