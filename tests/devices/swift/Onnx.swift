// ONNX Runtime's C API behind the Swift host's Backend, so that real bundles run where Core ML does not.
import Foundation
import GestletCore

/// The folder sdk/gestlet.
let shipped = URL(fileURLWithPath: ProcessInfo.processInfo.environment["SHIPPED"]!)

private let api = OrtGetApiBase().pointee.GetApi(UInt32(ORT_API_VERSION))!.pointee
private let environment = try! made { api.CreateEnv(ORT_LOGGING_LEVEL_ERROR, "gestlet", $0) }
private let memory = try! made { api.CreateCpuMemoryInfo(OrtArenaAllocator, OrtMemTypeDefault, $0) }

private func check(_ status: OpaquePointer?) throws {
    if status != nil { throw GestletError(String(cString: api.GetErrorMessage(status)!)) }
}

private func made(by create: (UnsafeMutablePointer<OpaquePointer?>) -> OpaquePointer?) throws -> OpaquePointer? {
    var object: OpaquePointer?
    try check(create(&object))
    return object
}

struct Onnx: Backend {
    let name = "onnx"

    func open(_ file: GraphFile) throws -> Graph { try Session(file.url) }

    func folder(of graphs: ShippedGraphs) -> URL {
        shipped.appendingPathComponent(graphs == .hands ? "tracking/hand_graphs/onnx" : "teaching/matcher_graphs/onnx")
    }
}

private final class Session: Graph {
    let handle: OpaquePointer?

    init(_ file: URL) throws {
        let environment = environment  // before the options, which need its logger
        let options = try made { api.CreateSessionOptions($0) }
        defer { api.ReleaseSessionOptions(options) }
        try check(api.SetIntraOpNumThreads(options, 1))
        handle = try made { api.CreateSession(environment, file.path, options, $0) }
    }

    deinit { api.ReleaseSession(handle) }

    func bind(inputs: [Tensor], outputs: [Tensor]) throws -> Engine {
        try BoundSession(session: self, inputs: Values(inputs), outputs: Values(outputs))
    }
}

/// They share their memory with the tensors, so a run copies nothing.
private final class Values {
    let tensors: [Tensor]
    let names: [UnsafePointer<CChar>?]
    var handles: [OpaquePointer?]

    init(_ tensors: [Tensor]) throws {
        self.tensors = tensors
        names = tensors.map { UnsafePointer(strdup($0.name)) }
        handles = try tensors.map { tensor in
            let type = tensor.holdsBytes ? ONNX_TENSOR_ELEMENT_DATA_TYPE_UINT8 : ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT
            let (bytes, shape) = (tensor.bytes, tensor.shape.map { Int64($0) })
            return try made {
                api.CreateTensorWithDataAsOrtValue(memory, bytes.baseAddress, bytes.count, shape, shape.count, type, $0)
            }
        }
    }

    deinit {
        handles.forEach { api.ReleaseValue($0) }
        names.forEach { free(UnsafeMutablePointer(mutating: $0)) }
    }
}

private final class BoundSession: Engine {
    private let session: Session
    private let inputs, outputs: Values

    init(session: Session, inputs: Values, outputs: Values) {
        self.session = session
        self.inputs = inputs
        self.outputs = outputs
    }

    func run() throws {
        try check(
            api.Run(
                session.handle, nil, inputs.names, inputs.handles, inputs.names.count,
                outputs.names, outputs.names.count, &outputs.handles))
    }
}
