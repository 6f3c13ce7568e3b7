import Foundation

/// A bundle's manifest, and its files, each checked by hash before use.
public struct ModelBundle: Sendable {
    public let folder: URL
    public let manifest: Manifest
    private let sha256: @Sendable (Data) -> String

    /// A bundle's text files. Their line endings mean nothing, and git's core.autocrlf changes them.
    private static let textSuffixes = [".json", ".txt"]
    /// Such a file is copied to change them back. The largest with several lines has 12 kB.
    private static let maxTextBytes = 1 << 20

    /// `sha256` gives a digest in lower-case hex. The `Gestlet` module supplies CryptoKit's.
    public init(folder: URL, sha256: @escaping @Sendable (Data) -> String) throws {
        self.folder = folder
        self.sha256 = sha256
        manifest = try Self.readManifest(in: folder)
    }

    func graphFile(_ backend: String) throws -> GraphFile {
        guard let format = manifest.formats[backend] else {
            throw GestletError(
                "\(folder.path) has no \(backend) model. Run `gestlet export` with `--to \(backend)`.")
        }
        return GraphFile(url: try checked(format.path), madeWith: format.made_with)
    }

    func has(_ file: String) -> Bool { manifest.files[file] != nil }

    /// The place of the file or folder `name`, once all that it holds matches the manifest.
    public func checked(_ name: String) throws -> URL {
        let listed = manifest.files.keys.filter { $0 == name || $0.hasPrefix(name + "/") }
        let files = listed.isEmpty ? [name] : listed
        for file in files where !matchesManifest(file) {
            throw GestletError(
                "\(folder.path) is damaged: \(file) does not match its SHA-256 in the manifest. "
                    + "Copy the bundle again.")
        }
        return folder.appendingPathComponent(name)
    }

    /// Whether the file has its SHA-256. A text file may have it with either kind of line ending.
    private func matchesManifest(_ file: String) -> Bool {
        let leadsOutside = file.split(separator: "/").contains("..")
        guard !leadsOutside,
            let expected = manifest.files[file],
            let data = try? Data(contentsOf: folder.appendingPathComponent(file))
        else { return false }
        if sha256(data) == expected { return true }

        let isText = Self.textSuffixes.contains { file.hasSuffix($0) }
        guard isText, data.count <= Self.maxTextBytes else { return false }
        // As bytes, since to a Swift string "\r\n" is one character.
        let unixEnding = Array("\n".utf8)
        let windowsEnding = Array("\r\n".utf8)
        let unixText = Array(data).replacing(windowsEnding, with: unixEnding)
        let windowsText = unixText.replacing(unixEnding, with: windowsEnding)
        return [unixText, windowsText].contains { sha256(Data($0)) == expected }
    }

    private static func readManifest(in folder: URL) throws -> Manifest {
        struct Version: Decodable {
            let format_version: Int
        }

        guard let data = try? Data(contentsOf: folder.appendingPathComponent("manifest.json")) else {
            throw GestletError(
                "\(folder.path) has no readable manifest.json. "
                    + "Have Xcode copy the whole .gestlet folder, as docs/ios.md shows.")
        }
        // The version comes first, since a newer manifest may look damaged to this code.
        let version = try? JSONDecoder().decode(Version.self, from: data).format_version
        if let version, !(1...Manifest.formatVersion).contains(version) {
            throw GestletError(
                "\(folder.path) has format version \(version), "
                    + "and this library reads up to version \(Manifest.formatVersion). Upgrade it.")
        }
        guard let manifest = try? JSONDecoder().decode(Manifest.self, from: data), manifest.isValid else {
            throw GestletError("The manifest of \(folder.path) is damaged. Copy the bundle again.")
        }
        if manifest.input.flow == true {
            throw GestletError(
                "\(folder.path) holds \(manifest.model), which needs optical flow and runs in Python only.")
        }
        return manifest
    }
}
