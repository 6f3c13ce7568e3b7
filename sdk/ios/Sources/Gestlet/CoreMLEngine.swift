#if canImport(CoreML)
import CoreML
import GestletCore

/// Core ML on the CPU, where models this small run without waiting for another processor.
public struct CoreMLBackend: Backend, Sendable {
    public let name = "coreml"

    public init() {}

    public func open(_ file: GraphFile) throws -> Graph { try CoreMLGraph(file) }

    public func folder(of graphs: ShippedGraphs) throws -> URL { try graphs.coreMLFolder }
}

private final class CoreMLGraph: Graph {
    let model: MLModel
    private let compiled: URL

    /// Synchronous, since the tracker and the matcher load inside `push` and `teach`.
    init(_ file: GraphFile) throws {
        let configuration = MLModelConfiguration()
        configuration.computeUnits = .cpuOnly
        // Core ML names what it compiles after the source, and every bundle's is model.mlpackage.
        let ownPlace = FileManager.default.temporaryDirectory.appendingPathComponent("\(UUID().uuidString).mlmodelc")
        do {
            try FileManager.default.moveItem(at: MLModel.compileModel(at: file.url), to: ownPlace)
            model = try MLModel(contentsOf: ownPlace, configuration: configuration)
        } catch {
            try? FileManager.default.removeItem(at: ownPlace)
            throw GestletError(
                "Core ML cannot load \(file.url.path), written by \(file.madeWith) for iOS 17: "
                    + error.localizedDescription)
        }
        compiled = ownPlace
    }

    deinit { try? FileManager.default.removeItem(at: compiled) }

    func bind(inputs: [Tensor], outputs: [Tensor]) throws -> Engine {
        try CoreMLEngine(graph: self, inputs: inputs, outputs: outputs)
    }
}

private final class CoreMLEngine: Engine {
    private let graph: CoreMLGraph
    /// Core ML takes no tensor of bytes, so such an input is copied to one of floats.
    private let inputs: [(given: Tensor, asFloats: Tensor)]
    private let features: MLDictionaryFeatureProvider
    private let outputs: [Tensor]

    init(graph: CoreMLGraph, inputs given: [Tensor], outputs: [Tensor]) throws {
        let asFloats = given.map { $0.holdsBytes ? Tensor($0.name, $0.shape) : $0 }
        var arrays: [String: Any] = [:]
        for tensor in asFloats { arrays[tensor.name] = try Self.array(sharing: tensor) }
        self.graph = graph
        self.outputs = outputs
        inputs = zip(given, asFloats).map { (given: $0, asFloats: $1) }
        features = try MLDictionaryFeatureProvider(dictionary: arrays)
    }

    func run() throws {
        for (given, asFloats) in inputs where given.holdsBytes {
            let (bytes, floats) = (given.bytes, asFloats.floats)
            for index in bytes.indices { floats[index] = Float(bytes[index]) }
        }
        try autoreleasepool {
            let prediction = try graph.model.prediction(from: features)
            for output in outputs { try Self.fill(output, from: prediction) }
        }
    }

    private static func array(sharing tensor: Tensor) throws -> MLMultiArray {
        let shape = tensor.shape
        return try MLMultiArray(
            dataPointer: tensor.bytes.baseAddress!,
            shape: shape.map { NSNumber(value: $0) },
            dataType: .float32,
            strides: shape.indices.map { NSNumber(value: shape.dropFirst($0 + 1).reduce(1, *)) },
            deallocator: nil)
    }

    private static func fill(_ tensor: Tensor, from prediction: MLFeatureProvider) throws {
        guard let array = prediction.featureValue(for: tensor.name)?.multiArrayValue,
            array.dataType == .float32,
            array.count == tensor.floats.count
        else {
            throw GestletError("The model's \(tensor.name) does not fit the manifest. Run `gestlet export` again.")
        }
        // Core ML may pad each row, so the array cannot be copied as plain memory.
        let (shape, strides) = (array.shape.map(\.intValue), array.strides.map(\.intValue))
        let target = tensor.floats
        array.withUnsafeBufferPointer(ofType: Float.self) { source in
            var filled = 0
            func copy(axis: Int, from first: Int) {
                guard axis < shape.count else {
                    target[filled] = source[first]
                    filled += 1
                    return
                }
                for index in 0..<shape[axis] { copy(axis: axis + 1, from: first + index * strides[axis]) }
            }
            copy(axis: 0, from: 0)
        }
    }
}
#endif
