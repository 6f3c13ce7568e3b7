@_exported import GestletCore

#if canImport(CoreML)
import CoreVideo
import CryptoKit
import Foundation

extension ModelBundle {
    public init(folder: URL) throws {
        try self.init(folder: folder) { SHA256.hash(data: $0).map { String(format: "%02x", $0) }.joined() }
    }
}

extension Recognizer {
    /// Opens a .gestlet folder that holds the Core ML format.
    public static func load(_ folder: URL, options: Options = Options()) async throws -> Recognizer {
        let bundle = try ModelBundle(folder: folder)
        return try Recognizer(bundle: bundle, engine: await CoreMLEngine(bundle: bundle), options: options)
    }

    /// Takes a camera's frame, turned upright by `rotation` degrees clockwise.
    public func push(_ buffer: CVPixelBuffer, timeS: Double, rotation: Int = 0) throws -> FrameResult {
        let format: PixelFormat
        switch CVPixelBufferGetPixelFormatType(buffer) {
        case kCVPixelFormatType_420YpCbCr8BiPlanarFullRange, kCVPixelFormatType_OneComponent8: format = .gray
        case kCVPixelFormatType_420YpCbCr8BiPlanarVideoRange: format = .yuvVideoRange
        case kCVPixelFormatType_32BGRA: format = .bgra
        case let other: throw GestletError("Pixel format \(other) is not read. Ask the camera for 420YpCbCr8BiPlanarFullRange or 32BGRA.")
        }
        guard CVPixelBufferLockBaseAddress(buffer, .readOnly) == kCVReturnSuccess else { throw GestletError("The pixel buffer cannot be read.") }
        defer { CVPixelBufferUnlockBaseAddress(buffer, .readOnly) }
        let planar = CVPixelBufferIsPlanar(buffer), height = CVPixelBufferGetHeight(buffer)
        let start = planar ? CVPixelBufferGetBaseAddressOfPlane(buffer, 0) : CVPixelBufferGetBaseAddress(buffer)
        let stride = planar ? CVPixelBufferGetBytesPerRowOfPlane(buffer, 0) : CVPixelBufferGetBytesPerRow(buffer)
        let pixels = UnsafeRawBufferPointer(start: start, count: start == nil ? 0 : stride * height)
        var plane = try Plane(pixels, format: format, width: CVPixelBufferGetWidth(buffer), height: height, rowStride: stride, rotation: rotation)
        if planar, let chroma = CVPixelBufferGetBaseAddressOfPlane(buffer, 1) {
            let stride = CVPixelBufferGetBytesPerRowOfPlane(buffer, 1)
            try plane.add(chroma: UnsafeRawBufferPointer(start: chroma, count: stride * CVPixelBufferGetHeightOfPlane(buffer, 1)), rowStride: stride)
        }
        return try push(plane, timeS: timeS)
    }
}
#endif
