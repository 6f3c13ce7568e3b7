/// Of a YUV frame, this names the luma plane; in full range, that is `gray`.
public enum PixelFormat: Sendable {
    case gray, yuvVideoRange, rgb, bgr, rgba, bgra

    public var bytes: Int {
        switch self {
        case .gray, .yuvVideoRange: return 1
        case .rgb, .bgr: return 3
        case .rgba, .bgra: return 4
        }
    }

    /// Where each colour lies in a pixel. A single byte serves for all three.
    var offsets: (red: Int, green: Int, blue: Int) {
        switch self {
        case .gray, .yuvVideoRange: return (red: 0, green: 0, blue: 0)
        case .rgb, .rgba: return (red: 0, green: 1, blue: 2)
        case .bgr, .bgra: return (red: 2, green: 1, blue: 0)
        }
    }
}

/// One plane's bytes, and how its values lie in them.
struct Raster {
    let bytes: UnsafeRawBufferPointer
    let rowStride: Int
    let pixelStride: Int
    /// How many of the frame's pixels, each way, share one value.
    let subsampling: Int

    /// Keeps the products below from overflowing.
    private static let maxRowStride = 1 << 30

    func holds(width: Int, height: Int) -> Bool {
        let lastRow = (height - 1) / subsampling
        let lastColumn = (width - 1) / subsampling
        let rowBytes = (lastColumn + 1) * pixelStride
        guard (rowBytes...Self.maxRowStride).contains(rowStride) else { return false }
        return bytes.count >= lastRow * rowStride + rowBytes  // the last row needs no padding
    }
}

/// A frame's pixels. They need to stay valid only for the call that is given them.
public struct Plane {
    let pixels: Raster
    let format: PixelFormat
    let width: Int
    let height: Int
    let rotation: Int
    private(set) var chroma: Raster?

    /// Python's limits.
    static let sides = 16...16384

    /// `rotation` is in degrees clockwise that turn the frame upright.
    public init(
        _ pixels: UnsafeRawBufferPointer,
        format: PixelFormat,
        width: Int,
        height: Int,
        rowStride: Int,
        rotation: Int = 0
    ) throws {
        guard (0...270).contains(rotation), rotation.isMultiple(of: 90) else {
            throw GestletError("rotation must be 0, 90, 180 or 270, got \(rotation).")
        }
        guard Self.sides.contains(width), Self.sides.contains(height) else {
            throw GestletError(
                "The frame is \(width)×\(height); each side must have "
                    + "\(Self.sides.lowerBound) to \(Self.sides.upperBound) pixels.")
        }
        let raster = Raster(bytes: pixels, rowStride: rowStride, pixelStride: format.bytes, subsampling: 1)
        guard raster.holds(width: width, height: height) else {
            throw GestletError(
                "\(pixels.count) bytes in rows of \(rowStride) do not hold "
                    + "a \(format) frame of \(width)×\(height).")
        }
        self.pixels = raster
        self.format = format
        self.width = width
        self.height = height
        self.rotation = rotation
    }

    /// Adds the plane of Cb and Cr pairs to a luma plane. A colour model and the tracker read it.
    public mutating func add(chroma pixels: UnsafeRawBufferPointer, rowStride: Int) throws {
        let raster = Raster(bytes: pixels, rowStride: rowStride, pixelStride: 2, subsampling: 2)
        guard format.bytes == 1, raster.holds(width: width, height: height) else {
            throw GestletError(
                "\(pixels.count) bytes in rows of \(rowStride) are not the chroma of "
                    + "a \(format) frame of \(width)×\(height).")
        }
        chroma = raster
    }
}
