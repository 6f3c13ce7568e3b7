import Foundation
import GestletCore

/// Measures a bundle, and gives the JSON of `gestlet benchmark --json`. It uses only Foundation.
struct Benchmark {
    let bundle: ModelBundle
    let backend: String
    let engine: Engine
    /// How long the engine took to load.
    let loadS: Double
    /// What holds the CPU back now, or nil if the device does not say.
    let throttling: () -> [String]?

    private static let (width, height, rate) = (640, 480, 30.0)

    private let frames = (0..<30).map(movingBar)

    private static func movingBar(_ index: Int) -> [UInt8] {
        let phase = Double(index) / 15 * Double.pi
        let left = Int(290 + 220 * sin(phase))
        var frame = (0..<width * height).map { (at: Int) in UInt8(40 + at % 61) }
        for row in 180..<height { for column in left..<left + 60 { frame[row * width + column] = 200 } }
        return frame
    }

    func run(facts: [String: Any], seconds: Double, sustainS: Double) throws -> Data {
        let manifest = bundle.manifest, count = max(Int(seconds * Self.rate), 60)
        let measured: [String: Any] = [
            "model": manifest.model,
            "input": manifest.isVideo ? "made-up 640x480 YUV at 30 fps" : "made-up keypoints at 30 fps",
            "formats": [backend: try measure(count)],
            "skipped": [String: String](),
            "sustained": sustainS > 0 ? try sustain(sustainS) as Any : NSNull(),
        ]
        return try JSONSerialization.data(withJSONObject: facts.merging(measured) { $1 }, options: [.prettyPrinted, .sortedKeys])
    }

    private func withPlane<T>(_ index: Int, _ work: (Plane) throws -> T) throws -> T {
        try frames[index % 30].withUnsafeBytes { try work(Plane($0, format: .gray, width: Self.width, height: Self.height, rowStride: Self.width)) }
    }

    private func push(_ recognizer: Recognizer, _ index: Int) throws {
        let timeS = Double(index) / Self.rate
        if bundle.manifest.isVideo {
            _ = try withPlane(index) { try recognizer.push($0, timeS: timeS) }
        } else {
            let points = (0..<3 * bundle.manifest.joints.count).map { at -> Float in sin(Float(2 * at)) + 0.1 * sin(Float(index) / 5 + Float(at)) }
            _ = try recognizer.pushKeypoints(points, timeS: timeS)
        }
    }

    private func measure(_ count: Int) throws -> [String: Any] {
        let manifest = bundle.manifest, beganS = nowS(), recognizer = try Recognizer(bundle: bundle, engine: engine)
        let first = Int(Double(manifest.timing.frames) * manifest.timing.interval_s * Self.rate) + 1
        for index in 0..<first { try push(recognizer, index) }
        let startupS = loadS + nowS() - beganS, cpuBeganS = cpuS()
        var stages = ["push": try timed(count) { try push(recognizer, first + $0) }]
        let share = (cpuS() - cpuBeganS) * Self.rate / Double(count)
        var resizer = Resizer(size: manifest.size, mirrored: false, colour: manifest.colour), stepper = Stepper(engine: engine, manifest: manifest)
        if manifest.isVideo { stages["resize"] = try timed(count / 2) { try withPlane($0) { resizer.resize($0) } } }
        let checks = try JSONDecoder().decode(Checks.self, from: Data(contentsOf: bundle.checked("checks.json")))
        let ticks = try checks.ticks(for: manifest)
        for tick in ticks { _ = try tick.withUnsafeBytes { try stepper.tick($0) } }
        let passed = (0..<2).allSatisfy { output in
            let expected = checks.expected[backend]?[Stepper.outputNames[output]] ?? []
            return !expected.isEmpty && zip(stepper.outputs[output], expected).allSatisfy { abs($0 - $1) <= 0.03 }
        }
        stages["model"] = try timed(count / 4) { index in while try !ticks[index % ticks.count].withUnsafeBytes({ try stepper.tick($0) }) {} }
        let format = manifest.formats[backend]!, files = manifest.files.keys.filter { $0.hasPrefix(format.path) }
        let size = try files.reduce(0) { try $0 + Data(contentsOf: bundle.folder.appendingPathComponent($1)).count }
        return [
            "precision": format.precision, "size_bytes": size, "stages": stages, "cpu_share": share, "cpu_ms_per_s": share * 1e3,
            "startup_s": startupS, "memory_mb": peakMemoryMB(), "checks_passed": passed,
        ]
    }

    private func sustain(_ seconds: Double) throws -> [String: Any] {
        let recognizer = try Recognizer(bundle: bundle, engine: engine), beganS = nowS()
        var (late, usedS, held) = (0, 0.0, throttling())
        for index in 0..<Int(seconds * Self.rate) {
            let waitS = beganS + Double(index) / Self.rate - nowS()
            if waitS < -1 / Self.rate { late += 1 } else { Thread.sleep(forTimeInterval: max(waitS, 0)) }
            usedS -= cpuS()
            try push(recognizer, index)
            usedS += cpuS()
            if index % 60 == 30 { held = held.map { Set($0 + (throttling() ?? [])).sorted() } }
        }
        return [
            "seconds": seconds, "cpu_share": usedS / seconds, "late_frames": late, "throttling": held.map { $0 as Any } ?? NSNull(),
            "temperature_start_c": NSNull(), "temperature_max_c": NSNull(),  // iOS tells only a thermal state
        ]
    }

    private func timed(_ count: Int, _ work: (Int) throws -> Void) rethrows -> [String: Double] {
        let times = try (0..<count).map { index -> Double in
            let beganS = nowS()
            try work(index)
            return (nowS() - beganS) * 1e3
        }.sorted()
        return ["median_ms": times[count / 2], "p95_ms": times[count * 95 / 100], "p99_ms": times[count * 99 / 100], "calls": Double(count)]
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

private struct Checks: Decodable {
    let shape: [Int]
    let input: [Float]
    let expected: [String: [String: [Float]]]

    func ticks(for manifest: Manifest) throws -> [[UInt8]] {
        let length = shape[1] * shape[2]
        var resizer = Resizer(size: manifest.size, mirrored: false, colour: manifest.colour)
        return try (0..<shape[0]).map { tick in
            let values = input[tick * length..<(tick + 1) * length]
            guard manifest.isVideo else { return values.withUnsafeBytes { Array($0) } }
            try values.map { UInt8($0) }.withUnsafeBytes {
                resizer.resize(try Plane($0, format: .gray, width: shape[2], height: shape[1], rowStride: shape[2]))
            }
            return resizer.square
        }
    }
}
