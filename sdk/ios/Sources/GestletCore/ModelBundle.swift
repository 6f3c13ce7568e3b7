import Foundation

/// A mistake in input or set-up. The message names the cause and the remedy.
public struct GestletError: LocalizedError, CustomStringConvertible {
    public let description: String
    public var errorDescription: String? { description }

    public init(_ description: String) { self.description = description }
}

public struct Manifest: Decodable {
    public struct Skeleton: Decodable { public let joints: [String] }

    public struct Input: Decodable {
        public let kind: String
        public let size: Int?
        public let colour: Bool?, flow: Bool?
        public let axes: Int?
        public let skeleton: Skeleton?
        /// For each of a body's 25 joints, the MediaPipe points whose mean it is.
        public let body_sources: [[Int]]?
    }

    public struct Timing: Decodable {
        public let interval_s: Double
        public let frames: Int
        public let hop: Int
    }

    public struct Format: Decodable {
        public let path: String
        public let precision: String
        public let made_with: String
    }

    public let model: String
    /// `none` first, then the gestures, in the order of the scores.
    public let labels: [String]
    public let input: Input
    public let timing: Timing
    public let trigger: TriggerSettings
    public let state_size: Int
    public let formats: [String: Format]
    public let files: [String: String]

    public var isVideo: Bool { input.kind == "video" }
    public var size: Int { input.size ?? 0 }
    public var colour: Bool { input.colour == true }
    public var axes: Int { input.axes ?? 0 }
    public var joints: [String] { input.skeleton?.joints ?? [] }

    /// The shape of the graph's `step` input: bytes for video, floats for keypoints.
    public var stepShape: [Int] { [1, timing.frames] + (colour ? [size, size, 3] : isVideo ? [size, size] : [joints.count, axes + 1]) }

    var isSane: Bool {
        let inputFits = isVideo ? (16...1024).contains(size) : (2...3).contains(axes) && (1...1024).contains(joints.count)
        return inputFits && labels.count > 1 && (1...256).contains(timing.frames) && (1...timing.frames).contains(timing.hop)
            && timing.interval_s >= 0.001 && (1...1 << 26).contains(state_size)
    }
}

/// A bundle's manifest, and its files, each checked by hash before use.
public struct ModelBundle {
    public let folder: URL
    public let manifest: Manifest
    private let sha256: (Data) -> String

    /// `sha256` gives a digest in lower-case hex. The `Gestlet` module supplies CryptoKit's.
    public init(folder: URL, sha256: @escaping (Data) -> String) throws {
        struct Version: Decodable { let format_version: Int }
        guard let data = try? Data(contentsOf: folder.appendingPathComponent("manifest.json")) else {
            throw GestletError("\(folder.path) has no readable manifest.json. Add the whole .gestlet folder as a folder reference.")
        }
        if let version = try? JSONDecoder().decode(Version.self, from: data).format_version, version != 1 {
            throw GestletError("\(folder.path) has format version \(version), and this library reads version 1. Upgrade it.")
        }
        guard let manifest = try? JSONDecoder().decode(Manifest.self, from: data), manifest.isSane else {
            throw GestletError("The manifest of \(folder.path) is damaged. Copy the bundle again.")
        }
        guard manifest.input.flow != true else {
            throw GestletError("\(folder.path) holds \(manifest.model), which needs optical flow and runs in Python only.")
        }
        (self.folder, self.manifest, self.sha256) = (folder, manifest, sha256)
    }

    public func modelFile(_ backend: String) throws -> URL {
        guard let format = manifest.formats[backend] else {
            throw GestletError("\(folder.path) has no \(backend) model. Run `gestlet export` with `--to \(backend)`.")
        }
        return try checked(format.path)
    }

    /// The place of the file or folder `name`, once all that it holds matches the manifest.
    public func checked(_ name: String) throws -> URL {
        let listed = manifest.files.keys.filter { $0 == name || $0.hasPrefix(name + "/") }
        for file in listed.isEmpty ? [name] : listed {
            guard !file.split(separator: "/").contains(".."), let data = try? Data(contentsOf: folder.appendingPathComponent(file)),
                sha256(data) == manifest.files[file]
            else { throw GestletError("\(folder.path) is damaged: \(file) does not match its SHA-256 in the manifest. Copy the bundle again.") }
        }
        return folder.appendingPathComponent(name)
    }
}
