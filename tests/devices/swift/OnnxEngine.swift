// ONNX Runtime's C API behind the Swift host's Engine, so that real bundles run where Core ML does not.
import Foundation
import GestletCore

private func kept(_ name: String) -> UnsafePointer<CChar>? { UnsafePointer(name.withCString { strdup($0) }) }

final class OnnxEngine: Engine {
    private let api = OrtGetApiBase().pointee.GetApi(UInt32(ORT_API_VERSION))!.pointee
    private var environment: OpaquePointer?, session: OpaquePointer?, memory: OpaquePointer?
    private let manifest: Manifest
    private let inputNames = ["step", "past"].map(kept)
    private let outputNames = GraphOutputs.names.map(kept)

    init(bundle: ModelBundle) throws {
        manifest = bundle.manifest
        var options: OpaquePointer?
        try check(api.CreateEnv(ORT_LOGGING_LEVEL_ERROR, "gestlet", &environment))
        try check(api.CreateSessionOptions(&options))
        try check(api.SetIntraOpNumThreads(options, 1))
        try check(api.CreateSession(environment, try bundle.modelFile("onnx").path, options, &session))
        try check(api.CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, &memory))
    }

    func run(step: UnsafeRawBufferPointer, past: [Float], outputs: inout GraphOutputs) throws {
        try past.withUnsafeBytes { state in
            let inputs = [try tensor(step, manifest.stepShape, bytes: manifest.isVideo), try tensor(state, [1, past.count], bytes: false)]
            var results = [OpaquePointer?](repeating: nil, count: outputNames.count)
            defer { (inputs + results).forEach { api.ReleaseValue($0) } }
            try check(api.Run(session, nil, inputNames, inputs, 2, outputNames, results.count, &results))
            try outputs.fill { name, values in
                var data: UnsafeMutableRawPointer?
                try check(api.GetTensorMutableData(results[GraphOutputs.names.firstIndex(of: name)!], &data))
                values.withUnsafeMutableBytes { $0.copyMemory(from: UnsafeRawBufferPointer(start: data, count: $0.count)) }
            }
        }
    }

    private func tensor(_ data: UnsafeRawBufferPointer, _ shape: [Int], bytes: Bool) throws -> OpaquePointer? {
        var value: OpaquePointer?
        let type = bytes ? ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8 : ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT
        try check(api.CreateTensorWithDataAsOrtValue(memory, .init(mutating: data.baseAddress), data.count, shape.map(Int64.init), shape.count, type, &value))
        return value
    }

    private func check(_ status: OpaquePointer?) throws {
        if status != nil { throw GestletError(String(cString: api.GetErrorMessage(status)!)) }
    }
}
