import Foundation

/// The graphs of a tracker or of the matcher in one format, with their index.
struct GraphFolder {
    private struct Entry: Decodable {
        let path: String
        let made_with: String
        let size: Int?
    }

    private static let sizes = 1...1024

    private let backend: Backend
    private let locate: (String) throws -> URL
    private let index: [String: Entry]
    private let damaged: GestletError

    init(_ graphs: ShippedGraphs, backend: Backend) throws {
        let folder = try backend.folder(of: graphs)
        try self.init(backend: backend) { folder.appendingPathComponent($0) }
    }

    /// `locate` gives the place of a file in the folder.
    init(backend: Backend, locate: @escaping (String) throws -> URL) throws {
        self.backend = backend
        self.locate = locate
        let file = try locate("graphs.json")
        damaged = GestletError("\(file.path) is missing or damaged. Copy its folder again.")
        guard let index = try? JSONDecoder().decode([String: Entry].self, from: Data(contentsOf: file)) else {
            throw damaged
        }
        self.index = index
    }

    /// The side of the square of pixels that a tracker's graph takes.
    func size(_ name: String) throws -> Int {
        guard let size = index[name]?.size, Self.sizes.contains(size) else { throw damaged }
        return size
    }

    func open(_ name: String) throws -> Graph {
        guard let entry = index[name] else { throw damaged }
        return try backend.open(GraphFile(url: locate(entry.path), madeWith: entry.made_with))
    }
}
