@_exported import GestletCore

#if canImport(CoreML)
import CoreVideo
import CryptoKit
import Foundation

extension ModelBundle {
    public init(folder: URL) throws {
        try self.init(folder: folder) { data in
            SHA256.hash(data: data).map { String(format: "%02x", $0) }.joined()
        }
    }
}

extension Recognizer {
    /// Opens a .gestlet folder that holds the Core ML format.
    public static func load(_ folder: URL, options: Options = Options()) async throws -> Recognizer {
        // Not on the caller's thread, since Core ML compiles the model.
        try await Task.detached {
            try Recognizer(bundle: ModelBundle(folder: folder), backend: CoreMLBackend(), options: options)
        }.value
    }

    /// Opens a bundle that comes with the package, such as `.starterHands`.
    public static func load(_ builtIn: BuiltInBundle, options: Options = Options()) async throws -> Recognizer {
        try await load(builtIn.folder, options: options)
    }

    /// Takes a camera's frame, turned upright by `rotation` degrees clockwise.
    public func push(_ buffer: CVPixelBuffer, timeS: Double, rotation: Int = 0) throws -> FrameResult {
        let format = try pixelFormat(of: buffer)
        guard CVPixelBufferLockBaseAddress(buffer, .readOnly) == kCVReturnSuccess else {
            throw GestletError("The pixel buffer cannot be read.")
        }
        defer { CVPixelBufferUnlockBaseAddress(buffer, .readOnly) }

        let isPlanar = CVPixelBufferIsPlanar(buffer)
        let pixels = isPlanar ? Rows(ofPlane: 0, in: buffer) : Rows(of: buffer)
        var plane = try Plane(
            pixels.bytes,
            format: format,
            width: CVPixelBufferGetWidth(buffer),
            height: CVPixelBufferGetHeight(buffer),
            rowStride: pixels.stride,
            rotation: rotation)
        if CVPixelBufferGetPlaneCount(buffer) > 1 {
            let chroma = Rows(ofPlane: 1, in: buffer)
            try plane.add(chroma: chroma.bytes, rowStride: chroma.stride)
        }
        return try push(plane, timeS: timeS)
    }
}

private func pixelFormat(of buffer: CVPixelBuffer) throws -> PixelFormat {
    switch CVPixelBufferGetPixelFormatType(buffer) {
    case kCVPixelFormatType_420YpCbCr8BiPlanarFullRange, kCVPixelFormatType_OneComponent8:
        return .gray
    case kCVPixelFormatType_420YpCbCr8BiPlanarVideoRange:
        return .yuvVideoRange
    case kCVPixelFormatType_32BGRA:
        return .bgra
    case let other:
        throw GestletError(
            "Pixel format \(other) is not read. Ask the camera for 420YpCbCr8BiPlanarFullRange or 32BGRA.")
    }
}

/// The memory of a locked pixel buffer, or of one of its planes.
private struct Rows {
    let bytes: UnsafeRawBufferPointer
    let stride: Int

    init(of buffer: CVPixelBuffer) {
        self.init(
            start: CVPixelBufferGetBaseAddress(buffer),
            count: CVPixelBufferGetHeight(buffer),
            stride: CVPixelBufferGetBytesPerRow(buffer))
    }

    init(ofPlane index: Int, in buffer: CVPixelBuffer) {
        self.init(
            start: CVPixelBufferGetBaseAddressOfPlane(buffer, index),
            count: CVPixelBufferGetHeightOfPlane(buffer, index),
            stride: CVPixelBufferGetBytesPerRowOfPlane(buffer, index))
    }

    private init(start: UnsafeMutableRawPointer?, count: Int, stride: Int) {
        bytes = UnsafeRawBufferPointer(start: start, count: start == nil ? 0 : count * stride)
        self.stride = stride
    }
}
#endif
