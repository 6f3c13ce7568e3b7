// Plays the frames or skeletons in a file, as tests/devices/playing.py describes.
import Foundation
import GestletCore

struct Play {
    private struct Lesson: Decodable {
        let after: Int
        let label: String
        let seconds: Double?
    }

    private struct Job: Decodable {
        let bundle, data: String
        let times_s: [Double]
        let format, taught, save: String?
        let mirrored: Bool?
        let region: [Double]?
        let width, height, row_stride, rotation, hands, plays: Int?
        let lessons: [Lesson]?
    }

    private let job: Job
    private let data: Data
    private let format: PixelFormat
    private let recognizer: Recognizer

    init(_ path: String) throws {
        job = try readJSON(Job.self, at: path)
        data = try Data(contentsOf: URL(fileURLWithPath: job.data))
        let formatName = job.format ?? "yuv"
        format = formatName == "yuv" ? .gray : pixelFormats[formatName]!  // here, YUV is in full range
        let options = Options(
            mirrored: job.mirrored == true, region: job.region?.asRegion, hands: job.hands ?? 0,
            taught: job.taught.map { URL(fileURLWithPath: $0) })
        let folder = job.bundle.contains("/") ? job.bundle : "\(shipped.path)/\(job.bundle).gestlet"
        recognizer = try Recognizer(bundle: openBundle(folder), backend: Onnx(), options: options)
    }

    func results() throws -> [String: Any] {
        var results: [FrameResult] = []
        var lessons: [String] = []
        for index in job.times_s.indices {
            results.append(try push(index))
            for lesson in job.lessons ?? [] where lesson.after == index { lessons.append(try take(lesson)) }
        }
        if let path = job.save { try recognizer.save(to: URL(fileURLWithPath: path)) }
        func row(of event: Event) -> [Any] { [event.label, event.timeS, event.startS, event.endS] }
        func row(of hand: Hand) -> [Any] {
            [hand.side.rawValue, number(hand.pointer.x), number(hand.pointer.y), number(hand.pinch)]
        }
        return [
            "events": results.compactMap(\.event).map(row),
            "releases": results.compactMap(\.released).map(row),
            "held": results.map { $0.held?.label ?? "" },
            "scores": results.map { $0.scores.map(number) },
            "hands": results.map { $0.hands.map(row) },
            "points": (results.last?.points ?? []).map(number),
            "lessons": lessons,
            "labels": recognizer.labels,
        ]
    }

    func classification() throws -> [String] { [try recognizer.classify { _ in try pushAll() }.label] }

    /// CPU milliseconds per second of video, in the last of several plays.
    func cost() throws -> [String: Double] {
        var usedS = 0.0
        for _ in 0..<job.plays! {
            recognizer.reset()
            let beganS = threadCpuS()
            try pushAll()
            usedS = threadCpuS() - beganS
        }
        return ["ms_per_s": 1e3 * usedS / (job.times_s.last! - job.times_s[0])]
    }

    private func pushAll() throws {
        for index in job.times_s.indices { _ = try push(index) }
    }

    private func push(_ index: Int) throws -> FrameResult {
        let itemBytes = data.count / job.times_s.count
        let timeS = job.times_s[index]
        return try data.withUnsafeBytes { (all: UnsafeRawBufferPointer) in
            let item = UnsafeRawBufferPointer(rebasing: all[index * itemBytes..<(index + 1) * itemBytes])
            guard let width = job.width, let height = job.height, let stride = job.row_stride else {
                return try recognizer.pushKeypoints(Array(item.bindMemory(to: Float.self)), timeS: timeS)
            }
            var plane = try Plane(
                item, format: format, width: width, height: height, rowStride: stride, rotation: job.rotation ?? 0)
            try plane.addNV12Chroma(of: item, height: height, rowStride: stride)
            return try recognizer.push(plane, timeS: timeS)
        }
    }

    private func take(_ lesson: Lesson) throws -> String {
        guard let seconds = lesson.seconds else {
            try recognizer.forget(lesson.label)
            return "forgotten"
        }
        do {
            return try recognizer.teach(lesson.label, seconds: seconds).held ? "held" : "moving"
        } catch let error as BadExampleError {
            return [error.reason.rawValue, error.like].compactMap { $0 }.joined(separator: " ")
        }
    }

    private func threadCpuS() -> Double {
        var time = timespec()
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time)
        return Double(time.tv_sec) + Double(time.tv_nsec) / 1e9
    }
}
