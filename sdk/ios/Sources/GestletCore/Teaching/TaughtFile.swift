import Foundation

/// The file that stores what was taught to a bundle. docs/teaching-hosts.md defines it.
struct TaughtFile {
    private struct Header: Decodable {
        let kind: String
        let format_version: Int
    }

    private struct MadeFor: Codable, Equatable {
        let figure: String
        let gestures: [String]
    }

    private struct StoredExample: Codable {
        let label: String
        let held: Bool
        /// Little-endian floats, as on every Apple device. JSON holds them in Base64.
        let points: Data
    }

    private struct Content: Codable {
        let kind: String
        let format_version: Int
        let tools: [String: String]?
        let made_for: MadeFor
        let examples: [StoredExample]
    }

    private static let kind = "gestlet_taught"
    private static let formatVersion = 1
    private static let byteOrderMark: [UInt8] = [0xEF, 0xBB, 0xBF]

    private let file: URL
    private let madeFor: MadeFor
    private let tickBytes: Int

    private var damaged: GestletError {
        GestletError("\(file.path) holds no taught gestures, or is damaged. Copy the file again.")
    }

    init(_ file: URL, manifest: Manifest, figure: Figure) {
        self.file = file
        madeFor = MadeFor(figure: figure.rawValue, gestures: Array(manifest.labels.dropFirst()))
        tickBytes = figure.values * MemoryLayout<Float>.size
    }

    func read() throws -> [Example] {
        guard let data = json() else {
            throw GestletError("\(file.path) cannot be read. Give the file that save wrote.")
        }
        guard let header = ownHeader(in: data) else { throw damaged }
        guard header.format_version == Self.formatVersion else {
            throw GestletError("\(file.path) has a format version that this library does not read. Upgrade it.")
        }
        guard let content = try? JSONDecoder().decode(Content.self, from: data), content.examples.count <= maxExamples
        else { throw damaged }
        guard content.made_for == madeFor else {
            throw GestletError("\(file.path) was made for another bundle. Teach the gestures again.")
        }
        return try content.examples.map(example)
    }

    func write(_ examples: [Example]) throws {
        if FileManager.default.fileExists(atPath: file.path) && json().flatMap(ownHeader) == nil {
            throw GestletError("\(file.path) exists and was not written by Gestlet, so it is left alone.")
        }
        let stored = examples.map { example in
            StoredExample(label: example.label, held: example.held, points: example.points.withUnsafeBytes { Data($0) })
        }
        let content = Content(
            kind: Self.kind, format_version: Self.formatVersion, tools: ["gestlet": "Swift"], made_for: madeFor,
            examples: stored)
        let encoder = JSONEncoder()
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        do {
            try encoder.encode(content).write(to: file, options: .atomic)
        } catch {
            throw GestletError(
                "\(file.path) was not written: \(error.localizedDescription) Check the folder and its free space.")
        }
    }

    private func json() -> Data? {
        guard let data = try? Data(contentsOf: file) else { return nil }
        return data.starts(with: Self.byteOrderMark) ? Data(data.dropFirst(Self.byteOrderMark.count)) : data
    }

    private func ownHeader(in data: Data) -> Header? {
        let header = try? JSONDecoder().decode(Header.self, from: data)
        return header?.kind == Self.kind ? header : nil
    }

    private func example(_ stored: StoredExample) throws -> Example {
        let (ticks, rest) = stored.points.count.quotientAndRemainder(dividingBy: tickBytes)
        guard rest == 0, (1...maxExampleTicks).contains(ticks) else { throw damaged }
        var points = [Float](repeating: 0, count: stored.points.count / MemoryLayout<Float>.size)
        points.withUnsafeMutableBytes { $0.copyBytes(from: stored.points) }
        return Example(label: try checkedLabel(stored.label), held: stored.held, points: points)
    }
}
