// Drives the Swift host for test_hosts.py: each command prints one JSON value.
import Foundation
import GestletCore

func readJSON<Value: Decodable>(_ type: Value.Type, at path: String) throws -> Value {
    try JSONDecoder().decode(type, from: Data(contentsOf: URL(fileURLWithPath: path)))
}

/// CryptoKit is Apple's, so here the system's program hashes.
@Sendable func sha256(_ data: Data) -> String {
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

/// JSON has no NaN.
func number(_ value: Float) -> Any { value.isNaN ? NSNull() : Double(value) }

/// One right hand and an upper body, as the MediaPipe adapter would hand them over.
func landmarks(_ bundle: ModelBundle) throws -> [Any] {
    let hand = (0..<21).map { Landmarks.Point(Float($0) / 100, 0.5, 0.1) }
    let body = (0..<33).map { (at: Int) -> Landmarks.BodyPoint in
        (point: Landmarks.Point(Float(at) / 100, 0.25, 0), visibility: at < 23 ? 0.9 : 0.1)
    }
    let layout = try Landmarks(manifest: bundle.manifest)
    let points = layout.points(width: 640, height: 480, hands: [(true, hand)], body: body)
    return points.map(number)
}

func benchmark(_ path: String, seconds: Double, sustainS: Double) throws -> Any {
    let benchmark = Benchmark(bundle: try openBundle(path), backend: Onnx(), throttling: { nil })
    let facts = ["device": "ios", "board": "Linux, not a phone", "os": "Linux"]
    return try JSONSerialization.jsonObject(with: benchmark.run(facts: facts, seconds: seconds, sustainS: sustainS))
}

func answer(command: String, path: String, rest: [String]) -> Any {
    do {
        switch command {
        case "clock": return try readJSON([ClockCase].self, at: path).map { $0.answer() }
        case "trigger": return try readJSON([TriggerCase].self, at: path).map { try $0.answer() }
        case "resize": return try readJSON([PictureCase].self, at: path).map { try $0.resized() }
        case "crops": return try readJSON([PictureCase].self, at: path).map { try $0.cropped() }
        case "slots": return try readJSON([SlotsCase].self, at: path).map { try $0.answer() }
        case "pointer": return try readJSON([PointerCase].self, at: path).map { $0.answer() }
        case "play": return try Play(path).results()
        case "classify": return try Play(path).classification()
        case "cost": return try Play(path).cost()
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
