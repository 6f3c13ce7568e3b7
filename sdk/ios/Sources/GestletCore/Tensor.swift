/// A graph's input or output, allocated once. It holds floats, or pixels as bytes, and starts as zeros.
public final class Tensor {
    public let name: String
    public let shape: [Int]
    public let holdsBytes: Bool
    public let bytes: UnsafeMutableRawBufferPointer
    /// The same memory as `bytes`. Empty if it holds bytes.
    public let floats: UnsafeMutableBufferPointer<Float>

    public init(_ name: String, _ shape: [Int], holdsBytes: Bool = false) {
        self.name = name
        self.shape = shape
        self.holdsBytes = holdsBytes
        let count = shape.reduce(1, *)
        bytes = .allocate(byteCount: holdsBytes ? count : count * MemoryLayout<Float>.size, alignment: 64)
        bytes.initializeMemory(as: UInt8.self, repeating: 0)
        floats = holdsBytes ? .init(start: nil, count: 0) : bytes.bindMemory(to: Float.self)
    }

    deinit { bytes.deallocate() }

    subscript(index: Int) -> Float {
        get { floats[index] }
        set { floats[index] = newValue }
    }

    func read(into values: inout [Float]) { values.overwrite(with: floats) }

    /// Fills a part of it, from the index `first` on.
    func write(_ values: some Collection<Float>, at first: Int) {
        _ = floats[first..<first + values.count].update(fromContentsOf: values)
    }

    func copy(from other: Tensor) { bytes.copyMemory(from: UnsafeRawBufferPointer(other.bytes)) }

    func clear() { floats.update(repeating: 0) }
}
