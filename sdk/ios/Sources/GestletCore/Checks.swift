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

    private let bundle: ModelBundle
    private let vectors: Vectors

    public init(bundle: ModelBundle) throws {
        self.bundle = bundle
        let data = try Data(contentsOf: bundle.checked("checks.json"))
        vectors = try JSONDecoder().decode(Vectors.self, from: data)
    }

    /// Whether `backend` gives the same answer on this device.
    public func pass(_ backend: Backend) throws -> Bool {
        guard let expected = vectors.expected[backend.name] else { return false }
        let stepper = try Stepper(bundle: bundle, backend: backend)
        for index in 0..<vectors.shape[0] {
            _ = try tick(index).withUnsafeBytes(stepper.add)
        }
        return isClose(stepper.scores, to: expected.scores)
            && isClose(stepper.clipScores, to: expected.clip_scores)
    }

    private func tick(_ index: Int) throws -> [UInt8] {
        let manifest = bundle.manifest
        let rows = vectors.shape[1]
        let columns = vectors.shape[2]
        let values = vectors.input.dropFirst(index * rows * columns).prefix(rows * columns)
        guard manifest.isVideo else { return values.withUnsafeBytes { Array($0) } }

        // The check goes through the resize too.
        var resizer = Resizer(size: manifest.size, colour: manifest.colour)
        let grey = values.map { UInt8($0) }
        try grey.withUnsafeBytes { pixels in
            let plane = try Plane(pixels, format: .gray, width: columns, height: rows, rowStride: columns)
            resizer.resize(try Picture(plane))
        }
        return resizer.square
    }

    private func isClose(_ got: [Float], to expected: [Float]) -> Bool {
        got.elementsEqual(expected) { abs($0 - $1) <= Self.tolerance }
    }
}
