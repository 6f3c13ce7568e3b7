import Foundation

/// A bundle's check vectors: a synthetic input, and what each format answered to it at export.
public struct Checks {
    private struct Answer: Decodable {
        let scores: [Float]
        let clip_scores: [Float]
    }

    private struct Vectors: Decodable {
        /// Ticks, rows and columns.
        let shape: [Int]
        let input: [Float]
        let expected: [String: Answer]
    }

    /// The most that a probability may differ between machines.
    private static let tolerance: Float = 0.03

    private let manifest: Manifest
    private let vectors: Vectors

    public init(bundle: ModelBundle) throws {
        manifest = bundle.manifest
        let data = try Data(contentsOf: bundle.checked("checks.json"))
        vectors = try JSONDecoder().decode(Vectors.self, from: data)
    }

    /// Whether `engine` gives on this device the answer of the format `backend`.
    public func pass(engine: Engine, backend: String) throws -> Bool {
        guard let expected = vectors.expected[backend] else { return false }
        var stepper = Stepper(engine: engine, manifest: manifest)
        for index in 0..<vectors.shape[0] {
            try tick(index).withUnsafeBytes { stepper.add($0) }
            if stepper.isFull { try stepper.runStep() }
        }
        return isClose(stepper.outputs.scores, to: expected.scores)
            && isClose(stepper.outputs.clipScores, to: expected.clip_scores)
    }

    private func tick(_ index: Int) throws -> [UInt8] {
        let rows = vectors.shape[1]
        let columns = vectors.shape[2]
        let values = vectors.input.dropFirst(index * rows * columns).prefix(rows * columns)
        guard manifest.isVideo else { return values.withUnsafeBytes { Array($0) } }

        // The check goes through the resize too.
        var resizer = Resizer(size: manifest.size, mirrored: false, colour: manifest.colour)
        let grey = values.map { UInt8($0) }
        try grey.withUnsafeBytes { pixels in
            let plane = try Plane(pixels, format: .gray, width: columns, height: rows, rowStride: columns)
            resizer.resize(plane)
        }
        return resizer.square
    }

    private func isClose(_ got: [Float], to expected: [Float]) -> Bool {
        got.elementsEqual(expected) { abs($0 - $1) <= Self.tolerance }
    }
}
