// Drives the Swift host for test_hosts.py: each command prints one JSON value.
import Foundation
import GestletCore

func readJSON<Value: Decodable>(_ type: Value.Type, at path: String) throws -> Value {
    try JSONDecoder().decode(type, from: Data(contentsOf: URL(fileURLWithPath: path)))
}

/// CryptoKit is Apple's, so here the system's program hashes.
func sha256(_ data: Data) -> String {
    let input = Pipe()
    let output = Pipe()
    let process = Process()
    process.executableURL = URL(fileURLWithPath: "/usr/bin/sha256sum")
    process.standardInput = input
    process.standardOutput = output
    try! process.run()
    input.fileHandleForWriting.write(data)
    input.fileHandleForWriting.closeFile()
    return String(decoding: output.fileHandleForReading.readDataToEndOfFile().prefix(64), as: UTF8.self)
}

func openBundle(_ path: String) throws -> ModelBundle {
    try ModelBundle(folder: URL(fileURLWithPath: path), sha256: sha256)
}

/// In NV12, pairs of Cb and Cr follow the luma.
func addNV12Chroma(of frame: UnsafeRawBufferPointer, to plane: inout Plane, height: Int, rowStride: Int) throws {
    let lumaBytes = height * rowStride
    try plane.add(chroma: UnsafeRawBufferPointer(rebasing: frame[lumaBytes...]), rowStride: rowStride)
}

struct ClockCase: Decodable {
    let interval_s: Double
    let times_s: [Double]

    func answer() -> [Any] {
        var clock = FrameClock(intervalS: interval_s)
        return times_s.map { timeS -> Any in
            do {
                let (filled, startsStream) = try clock.advance(timeS)
                return [filled, startsStream] as [Any]
            } catch {
                return "\(error)"
            }
        }
    }
}

struct TriggerCase: Decodable {
    let settings: TriggerSettings
    let sensitivity: Double
    let scores: [[Float]]
    let muted: Set<Int>?

    /// At each step: the gesture that fires, the one that is held, and the one that is released.
    func answer() throws -> [[Int]] {
        var trigger = Trigger(try settings.at(sensitivity: sensitivity), classes: scores[0].count, muted: muted ?? [])
        return scores.indices.map { step in
            let fired = trigger.update(scores[step], timeS: Double(step) / 10)
            return [fired ?? 0, trigger.held ?? 0, trigger.released?.gesture ?? 0]
        }
    }
}

struct ResizeCase: Decodable {
    static let formats: [String: PixelFormat] = [
        "gray": .gray, "yuv": .yuvVideoRange, "rgb": .rgb, "bgr": .bgr, "rgba": .rgba, "bgra": .bgra,
    ]

    let format: String
    let mirrored: Bool
    let colour: Bool?
    let width, height, row_stride, rotation, size: Int
    let multiplier, offset, modulus: Int

    func answer() throws -> [Int] {
        var resizer = Resizer(size: size, mirrored: mirrored, colour: colour == true)
        let frame = (0..<2 * height * row_stride).map { UInt8(($0 * multiplier + offset) % modulus) }
        try frame.withUnsafeBytes { bytes in
            var plane = try Plane(
                bytes, format: Self.formats[format]!, width: width, height: height, rowStride: row_stride,
                rotation: rotation)
            if format == "yuv" { try addNV12Chroma(of: bytes, to: &plane, height: height, rowStride: row_stride) }
            resizer.resize(plane)
        }
        return resizer.square.map(Int.init)
    }
}

/// Plays the frames or skeletons in a file, and returns the events and every result's scores.
struct Play: Decodable {
    let bundle: String
    let data: String
    let times_s: [Double]
    let mirrored: Bool
    /// Only frames have these.
    let width, height, row_stride, rotation: Int?

    func answer() throws -> [String: Any] {
        let opened = try openBundle(bundle)
        let engine = try OnnxEngine(bundle: opened)
        let recognizer = try Recognizer(bundle: opened, engine: engine, options: Options(mirrored: mirrored))
        let bytes = try Data(contentsOf: URL(fileURLWithPath: data))
        let itemBytes = bytes.count / times_s.count
        let results = try times_s.enumerated().map { index, timeS in
            let item = bytes[index * itemBytes..<(index + 1) * itemBytes]
            return try item.withUnsafeBytes { try push($0, to: recognizer, timeS: timeS) }
        }
        func rows(_ events: [Event]) -> [[Any]] { events.map { [$0.label, $0.timeS, $0.startS, $0.endS] } }
        return [
            "events": rows(results.compactMap(\.event)),
            "releases": rows(results.compactMap(\.released)),
            "held": results.map { $0.held?.label ?? "" },
            "scores": results.map { $0.scores.map(Double.init) },
        ]
    }

    private func push(_ item: UnsafeRawBufferPointer, to recognizer: Recognizer, timeS: Double) throws -> FrameResult {
        guard let width, let height, let row_stride, let rotation else {
            return try recognizer.pushKeypoints(Array(item.bindMemory(to: Float.self)), timeS: timeS)
        }
        var plane = try Plane(
            item, format: .gray, width: width, height: height, rowStride: row_stride, rotation: rotation)
        if item.count > height * row_stride {
            try addNV12Chroma(of: item, to: &plane, height: height, rowStride: row_stride)
        }
        return try recognizer.push(plane, timeS: timeS)
    }
}

/// One right hand and an upper body, as the MediaPipe adapter would hand them over.
func landmarks(_ bundle: ModelBundle) throws -> [Any] {
    let hand = (0..<21).map { Landmarks.Point(Float($0) / 100, 0.5, 0.1) }
    let body = (0..<33).map { (at: Int) -> Landmarks.BodyPoint in
        (point: Landmarks.Point(Float(at) / 100, 0.25, 0), visibility: at < 23 ? 0.9 : 0.1)
    }
    let layout = try Landmarks(manifest: bundle.manifest)
    let points = layout.points(width: 640, height: 480, hands: [(true, hand)], body: body)
    return points.map { $0.isNaN ? NSNull() : Double($0) as Any }
}

func benchmark(_ path: String, seconds: Double, sustainS: Double) throws -> Any {
    let began = Date()
    let bundle = try openBundle(path)
    let engine = try OnnxEngine(bundle: bundle)
    let loadS = Date().timeIntervalSince(began)
    let benchmark = Benchmark(bundle: bundle, backend: "onnx", engine: engine, loadS: loadS, throttling: { nil })
    let facts = ["device": "ios", "board": "Linux, not a phone", "os": "Linux"]
    return try JSONSerialization.jsonObject(with: benchmark.run(facts: facts, seconds: seconds, sustainS: sustainS))
}

func answer(command: String, path: String, rest: [String]) -> Any {
    do {
        switch command {
        case "clock": return try readJSON([ClockCase].self, at: path).map { $0.answer() }
        case "trigger": return try readJSON([TriggerCase].self, at: path).map { try $0.answer() }
        case "resize": return try readJSON([ResizeCase].self, at: path).map { try $0.answer() }
        case "play": return try readJSON(Play.self, at: path).answer()
        case "landmarks": return try landmarks(openBundle(path))
        case "check-files": return ["checked": try rest.map(openBundle(path).checked).count]
        case "benchmark": return try benchmark(path, seconds: Double(rest[0])!, sustainS: Double(rest[1])!)
        default: fatalError("There is no command \(command).")
        }
    } catch {
        return ["error": "\(error)"]
    }
}

let arguments = CommandLine.arguments
let result = answer(command: arguments[1], path: arguments[2], rest: Array(arguments.dropFirst(3)))
print(String(decoding: try JSONSerialization.data(withJSONObject: result), as: UTF8.self))
