/// Left, top, right and bottom, as shares of the upright picture.
public struct Region: Sendable {
    public let left, top, right, bottom: Double

    public static let whole = Region(left: 0, top: 0, right: 1, bottom: 1)

    public init(left: Double, top: Double, right: Double, bottom: Double) {
        self.left = left
        self.top = top
        self.right = right
        self.bottom = bottom
    }

    func check() throws {
        guard 0 <= left, left < right, right <= 1, 0 <= top, top < bottom, bottom <= 1 else {
            throw GestletError("A region runs from 0 to 1, with left < right and top < bottom; got \(self).")
        }
    }
}

/// A frame as if it were upright. Like its plane, it is valid only as long as the frame's memory is.
public struct Picture {
    let pixels: UprightRaster
    let chroma: UprightRaster?
    let format: PixelFormat
    let levels: Levels
    let width, height: Int
    // The region in pixels. Its right and bottom edges are excluded.
    let left, top, right, bottom: Int

    public init(_ plane: Plane, mirrored: Bool = false, region: Region? = nil) throws {
        let region = region ?? .whole
        try region.check()
        let isTurned = !plane.rotation.isMultiple(of: 180)
        width = isTurned ? plane.height : plane.width
        height = isTurned ? plane.width : plane.height
        pixels = UprightRaster(plane.pixels, of: plane, mirrored: mirrored)
        chroma = plane.chroma.map { UprightRaster($0, of: plane, mirrored: mirrored) }
        format = plane.format
        levels = Levels(isVideoRange: plane.format == .yuvVideoRange)
        left = Int(region.left * Double(width) + 0.5)
        top = Int(region.top * Double(height) + 0.5)
        right = Int(region.right * Double(width) + 0.5)
        bottom = Int(region.bottom * Double(height) + 0.5)
        guard min(right - left, bottom - top) >= Plane.sides.lowerBound else {
            throw GestletError(
                "Each side of \(region) needs \(Plane.sides.lowerBound) pixels of the picture. Choose a larger one.")
        }
    }
}

/// One plane, addressed by upright x and y. `&+` and `&*` skip a check for overflows that cannot happen.
struct UprightRaster {
    /// Where each upright column, or each upright row, lies in the plane.
    struct Axis {
        private let first, direction, halvings, stride: Int

        init(length: Int, backwards: Bool, stride: Int, subsampling: Int) {
            first = backwards ? length - 1 : 0
            direction = backwards ? -1 : 1
            halvings = subsampling.trailingZeroBitCount
            self.stride = stride
        }

        /// In bytes.
        func offset(_ index: Int) -> Int { ((first &+ direction &* index) &>> halvings) &* stride }
    }

    let bytes: UnsafeRawBufferPointer
    let columns, rows: Axis

    init(_ raster: Raster, of plane: Plane, mirrored: Bool) {
        let alongRow = (length: plane.width, stride: raster.pixelStride)
        let alongColumn = (length: plane.height, stride: raster.rowStride)
        let (across, down) = plane.rotation.isMultiple(of: 180) ? (alongRow, alongColumn) : (alongColumn, alongRow)
        let flipsColumns = (plane.rotation == 90 || plane.rotation == 180) != mirrored
        let flipsRows = plane.rotation >= 180
        let subsampling = raster.subsampling
        bytes = raster.bytes
        columns = Axis(length: across.length, backwards: flipsColumns, stride: across.stride, subsampling: subsampling)
        rows = Axis(length: down.length, backwards: flipsRows, stride: down.stride, subsampling: subsampling)
    }

    func offset(_ x: Int, _ y: Int) -> Int { columns.offset(x) &+ rows.offset(y) }

    func level(_ offset: Int) -> Int { Int(bytes[offset]) }
}
