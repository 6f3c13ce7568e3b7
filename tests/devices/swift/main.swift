// Drives the Swift host for test_hosts.py: each command prints one JSON value.
import Foundation
import GestletCore

func read<T: Decodable>(_ path: String) throws -> T { try JSONDecoder().decode(T.self, from: Data(contentsOf: URL(fileURLWithPath: path))) }

/// CryptoKit is Apple's, so here the system's program hashes.
func open(_ path: String) throws -> ModelBundle {
    try ModelBundle(folder: URL(fileURLWithPath: path)) { data in
        let (process, input, output) = (Process(), Pipe(), Pipe())
        (process.executableURL, process.standardInput, process.standardOutput) = (URL(fileURLWithPath: "/usr/bin/sha256sum"), input, output)
        try! process.run()
        input.fileHandleForWriting.write(data)
        input.fileHandleForWriting.closeFile()
        return String(decoding: output.fileHandleForReading.readDataToEndOfFile().prefix(64), as: UTF8.self)
    }
}

struct ClockCase: Decodable {
    let interval_s: Double, times_s: [Double]

    func answer() -> [Any] {
        var clock = FrameClock(intervalS: interval_s)
        return times_s.map { timeS -> Any in
            do {
                let (filled, fresh) = try clock.advance(timeS)
                return [filled, fresh] as [Any]
            } catch { return "\(error)" }
        }
    }
}

struct TriggerCase: Decodable {
    let settings: TriggerSettings, sensitivity: Double, scores: [[Float]]

    func answer() throws -> [Int] {
        var trigger = Trigger(try settings.at(sensitivity: sensitivity), classes: scores[0].count)
        return scores.indices.map { trigger.update(scores[$0], timeS: Double($0) / 10) ?? 0 }
    }
}

struct ResizeCase: Decodable {
    let format: String, mirrored: Bool, colour: Bool?
    let width: Int, height: Int, row_stride: Int, rotation: Int, size: Int, multiplier: Int, offset: Int, modulus: Int

    func answer() throws -> [Int] {
        let formats: [String: PixelFormat] = ["gray": .gray, "yuv": .yuvVideoRange, "rgb": .rgb, "bgr": .bgr, "rgba": .rgba, "bgra": .bgra]
        var resizer = Resizer(size: size, mirrored: mirrored, colour: colour == true)
        try (0..<2 * height * row_stride).map { UInt8(($0 * multiplier + offset) % modulus) }.withUnsafeBytes {
            var plane = try Plane($0, format: formats[format]!, width: width, height: height, rowStride: row_stride, rotation: rotation)
            if format == "yuv" { try plane.add(chroma: UnsafeRawBufferPointer(rebasing: $0[(height * row_stride)...]), rowStride: row_stride) }
            resizer.resize(plane)
        }
        return resizer.square.map(Int.init)
    }
}

/// Plays the frames or skeletons in a file, and returns the events and the scores.
struct Play: Decodable {
    let bundle: String, data: String, times_s: [Double], mirrored: Bool
    let width: Int?, height: Int?, row_stride: Int?, rotation: Int?

    func answer() throws -> [String: Any] {
        let opened = try open(bundle), bytes = try Data(contentsOf: URL(fileURLWithPath: data)), size = bytes.count / times_s.count
        let recognizer = try Recognizer(bundle: opened, engine: OnnxEngine(bundle: opened), options: Options(mirrored: mirrored))
        let results = try times_s.enumerated().map { index, timeS in
            try bytes[index * size..<(index + 1) * size].withUnsafeBytes { (item: UnsafeRawBufferPointer) -> FrameResult in
                guard let width else { return try recognizer.pushKeypoints(Array(item.bindMemory(to: Float.self)), timeS: timeS) }
                var plane = try Plane(item, format: .gray, width: width, height: height!, rowStride: row_stride!, rotation: rotation!)
                if size > height! * row_stride! { try plane.add(chroma: UnsafeRawBufferPointer(rebasing: item[(height! * row_stride!)...]), rowStride: row_stride!) }
                return try recognizer.push(plane, timeS: timeS)
            }
        }
        let events = results.compactMap(\.event).map { [$0.label, $0.timeS, $0.startS, $0.endS] as [Any] }
        return ["events": events, "scores": results.map { $0.scores.map(Double.init) }]
    }
}

func answer(_ arguments: [String]) throws -> Any {
    let path = arguments[1]
    switch arguments[0] {
    case "clock": return try (read(path) as [ClockCase]).map { $0.answer() }
    case "trigger": return try (read(path) as [TriggerCase]).map { try $0.answer() }
    case "resize": return try (read(path) as [ResizeCase]).map { try $0.answer() }
    case "play": return try (read(path) as Play).answer()
    case "landmarks":  // one right hand and an upper body, as the MediaPipe adapter would hand them over
        let hand = (0..<21).map { Landmarks.Point(Float($0) / 100, 0.5, 0.1) }
        let body = (0..<33).map { (point: Landmarks.Point(Float($0) / 100, 0.25, 0), visibility: Float($0 < 23 ? 0.9 : 0.1)) }
        let points = try Landmarks(manifest: open(path).manifest).points(width: 640, height: 480, hands: [(true, hand)], body: body)
        return points.map { $0.isNaN ? NSNull() : Double($0) as Any }
    default:
        let began = Date(), bundle = try open(path), engine = try OnnxEngine(bundle: bundle)
        let benchmark = Benchmark(bundle: bundle, backend: "onnx", engine: engine, loadS: Date().timeIntervalSince(began)) { nil }
        let facts = ["device": "ios", "board": "Linux, not a phone", "os": "Linux"]
        return try JSONSerialization.jsonObject(with: benchmark.run(facts: facts, seconds: Double(arguments[2])!, sustainS: Double(arguments[3])!))
    }
}

let result: Any
do { result = try answer(Array(CommandLine.arguments.dropFirst())) } catch { result = ["error": "\(error)"] }
print(String(decoding: try JSONSerialization.data(withJSONObject: result), as: UTF8.self))
