// Answers the cases of tests/conformance.
import Foundation
import GestletCore

/// Their YUV is in video range.
let pixelFormats: [String: PixelFormat] = [
    "gray": .gray, "yuv": .yuvVideoRange, "nv12": .yuvVideoRange,
    "rgb": .rgb, "bgr": .bgr, "rgba": .rgba, "bgra": .bgra,
]

extension [Double] {
    var asRegion: Region { Region(left: self[0], top: self[1], right: self[2], bottom: self[3]) }
    var asCrop: Crop { Crop(x: self[0], y: self[1], acrossX: self[2], acrossY: self[3]) }
}

extension Plane {
    /// In NV12, pairs of Cb and Cr follow the luma. A grey frame ends there.
    mutating func addNV12Chroma(of frame: UnsafeRawBufferPointer, height: Int, rowStride: Int) throws {
        guard frame.count > height * rowStride else { return }
        try add(chroma: UnsafeRawBufferPointer(rebasing: frame[(height * rowStride)...]), rowStride: rowStride)
    }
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

/// A patterned frame, to resize or to crop.
struct PictureCase: Decodable {
    let format: String
    let mirrored: Bool
    let colour: Bool?
    let region, crop: [Double]?
    let width, height, row_stride, rotation, size: Int
    let multiplier, offset, modulus: Int

    func resized() throws -> [Int] {
        var resizer = Resizer(size: size, colour: colour == true)
        try withPicture(rowStride: row_stride) { resizer.resize($0) }
        return resizer.square.map(Int.init)
    }

    func cropped() throws -> [Int] {
        var sampler = Sampler(size: size)
        let pixels = Tensor("pixels", [size, size, 3], holdsBytes: true)
        try withPicture(rowStride: row_stride * pixelFormats[format]!.bytes) {
            sampler.rgb($0, crop: crop!.asCrop, into: pixels.bytes)
        }
        return withExtendedLifetime(pixels) { pixels.bytes.map(Int.init) }
    }

    private func withPicture(rowStride: Int, use: (Picture) -> Void) throws {
        let frame = (0..<2 * height * rowStride).map { (at: Int) in UInt8((at * multiplier + offset) % modulus) }
        let format = pixelFormats[format]!
        try frame.withUnsafeBytes { bytes in
            var plane = try Plane(
                bytes, format: format, width: width, height: height, rowStride: rowStride, rotation: rotation)
            if format == .yuvVideoRange { try plane.addNV12Chroma(of: bytes, height: height, rowStride: rowStride) }
            use(try Picture(plane, mirrored: mirrored, region: region?.asRegion))
        }
    }
}

/// Gives the recorded answers, and notes the calls.
final class RecordedGraphs: Graphs {
    struct Answer: Decodable {
        let scores: [Float]
        let crops, next_crop: [[Double]]?
    }

    var answers: [Answer] = []
    var calls: [[Any]] = []

    func detect(_ picture: Picture, window: Crop) throws -> [Detection] {
        let answer = try answer(of: "detector", to: window)
        return zip(answer.scores, answer.crops!).map { (Double($0), $1.asCrop) }
    }

    func read(_ picture: Picture, crop: Crop) throws -> Reading {
        let answer = try answer(of: "landmarks", to: crop)
        let next = answer.next_crop![0].asCrop
        let points = Array(repeating: [Float(next.x), Float(next.y), 0], count: 21)
        return Reading(points: Array(points.joined()), scores: answer.scores, nextCrop: next)
    }

    private func answer(of graph: String, to crop: Crop) throws -> Answer {
        calls.append([graph, crop.x, crop.y, crop.acrossX, crop.acrossY])
        guard !answers.isEmpty else { throw GestletError("Python made fewer calls than \(calls).") }
        return answers.removeFirst()
    }
}

struct SlotsCase: Decodable {
    struct Call: Decodable {
        let answer: RecordedGraphs.Answer
    }

    struct Frame: Decodable {
        let time_s: Double
        let boxes: [[Double]]
        let calls: [Call]
    }

    let hands, width, height: Int
    let frames: [Frame]

    /// At each frame: the calls, each slot's place, and its side.
    func answer() throws -> [[Any]] {
        let graphs = RecordedGraphs()
        let follower = HandFollower(graphs: graphs, count: hands)
        return try frames.map { frame in
            graphs.answers = frame.calls.map(\.answer)
            graphs.calls = []
            try grey(with: frame.boxes.map(\.asRegion)).withUnsafeBytes { bytes in
                let plane = try Plane(bytes, format: .gray, width: width, height: height, rowStride: width)
                try follower.follow(Picture(plane), timeS: frame.time_s)
            }
            let places = (0..<hands).map { slot -> Any in follower.points(slot)?.prefix(2).map(number) ?? NSNull() }
            return [graphs.calls, places, (0..<hands).map(follower.isRight)]
        }
    }

    private func grey(with boxes: [Region]) -> [UInt8] {
        (0..<width * height).map { at in
            let (x, y) = (Double(at % width), Double(at / width))
            return boxes.contains { x >= $0.left && x < $0.right && y >= $0.top && y < $0.bottom } ? 200 : 60
        }
    }
}

struct PointerCase: Decodable {
    struct Frame: Decodable {
        let time_s: Double
        let points: [Float]
    }

    let width, height: Int
    let frames: [Frame]

    func answer() -> [[Any]] {
        var steady = SteadyHand()
        return frames.map { frame in
            let hand = steady.update(frame.points, isRight: true, width: width, height: height, timeS: frame.time_s)
            return [hand.pointer.x, hand.pointer.y, hand.pinch].map(number)
        }
    }
}
