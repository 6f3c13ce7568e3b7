#if canImport(CoreML)
import CoreML
import GestletCore

/// Core ML on the CPU, where a model this small runs without waiting for another processor.
public final class CoreMLEngine: Engine {
    private let model: MLModel
    private let compiled: URL
    private let isVideo: Bool
    private let step: MLMultiArray
    private let past: MLMultiArray
    private let inputs: MLDictionaryFeatureProvider

    public init(bundle: ModelBundle) async throws {
        let manifest = bundle.manifest
        let modelFile = try bundle.modelFile("coreml")
        let configuration = MLModelConfiguration()
        configuration.computeUnits = .cpuOnly
        do {
            compiled = try await MLModel.compileModel(at: modelFile)
            model = try await MLModel.load(contentsOf: compiled, configuration: configuration)
        } catch {
            let madeWith = manifest.formats["coreml"]?.made_with ?? "?"
            throw GestletError(
                "Core ML cannot load \(modelFile.path), written by \(madeWith) for iOS 17: "
                    + error.localizedDescription)
        }
        isVideo = manifest.isVideo
        // An array made from a shape alone is contiguous, so it can be filled as plain memory.
        step = try MLMultiArray(shape: manifest.stepShape.map { NSNumber(value: $0) }, dataType: .float32)
        past = try MLMultiArray(shape: [1, NSNumber(value: manifest.state_size)], dataType: .float32)
        inputs = try MLDictionaryFeatureProvider(dictionary: ["step": step, "past": past])
    }

    deinit { try? FileManager.default.removeItem(at: compiled) }

    public func run(step data: UnsafeRawBufferPointer, past state: [Float], outputs: inout GraphOutputs) throws {
        step.withUnsafeMutableBytes { target, _ in
            guard isVideo else { return target.copyMemory(from: data) }
            let floats = target.bindMemory(to: Float.self)  // Core ML takes no tensor of bytes
            for index in data.indices { floats[index] = Float(data[index]) }
        }
        past.withUnsafeMutableBytes { target, _ in
            state.withUnsafeBytes { target.copyMemory(from: $0) }
        }
        try autoreleasepool {
            let prediction = try model.prediction(from: inputs)
            try outputs.fill { name, values in try Self.copy(name, of: prediction, into: &values) }
        }
    }

    private static func copy(_ name: String, of prediction: MLFeatureProvider, into values: inout [Float]) throws {
        guard let array = prediction.featureValue(for: name)?.multiArrayValue,
            array.dataType == .float32,
            array.count == values.count
        else {
            throw GestletError("The model's \(name) does not fit the manifest. Run `gestlet export` again.")
        }
        let stride = array.strides[1].intValue
        array.withUnsafeBufferPointer(ofType: Float.self) { source in
            for index in values.indices { values[index] = source[index * stride] }
        }
    }
}
#endif
