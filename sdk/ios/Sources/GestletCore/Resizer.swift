/// Of a YUV frame, only the luma plane is read; in full range, that is `gray`.
public enum PixelFormat {
    case gray, yuvVideoRange, rgb, bgr, rgba, bgra

    public var bytes: Int { self == .gray || self == .yuvVideoRange ? 1 : self == .rgb || self == .bgr ? 3 : 4 }
}

/// A frame's pixels. They need to stay valid only for the call that is given them.
public struct Plane {
    let pixels: UnsafeRawBufferPointer
    let format: PixelFormat
    let width: Int, height: Int, rowStride: Int, rotation: Int

    /// `rotation` is in degrees clockwise that turn the frame upright.
    public init(_ pixels: UnsafeRawBufferPointer, format: PixelFormat, width: Int, height: Int, rowStride: Int, rotation: Int = 0) throws {
        guard (0...270).contains(rotation), rotation % 90 == 0 else { throw GestletError("rotation must be 0, 90, 180 or 270, got \(rotation).") }
        guard (16...16384).contains(width), (16...16384).contains(height) else {
            throw GestletError("The frame is \(width)×\(height); each side must have 16 to 16384 pixels.")
        }
        guard (width * format.bytes...1 << 30).contains(rowStride), pixels.count >= (height - 1) * rowStride + width * format.bytes else {
            throw GestletError("\(pixels.count) bytes in rows of \(rowStride) do not hold a \(format) frame of \(width)×\(height).")
        }
        (self.pixels, self.format, self.width, self.height, self.rowStride, self.rotation) = (pixels, format, width, height, rowStride, rotation)
    }
}

/// Any frame to the model's grey square, byte for byte as in Python.
public struct Resizer {
    /// The last frame's upright luma, centred on black.
    public private(set) var square: [UInt8]
    private let size: Int, mirrored: Bool
    private var across: [Int], down: [Int]

    public init(size: Int, mirrored: Bool) {
        (self.size, self.mirrored, square) = (size, mirrored, Array(repeating: 0, count: size * size))
        (across, down) = (Array(repeating: 0, count: 2 * size), Array(repeating: 0, count: 2 * size))
    }

    public mutating func resize(_ plane: Plane) {
        let (size, format, turned, longest) = (size, plane.format, plane.rotation % 180 != 0, max(plane.width, plane.height))
        /// Fills `offsets` with two samples per output pixel along one upright axis, and returns the pixels' count.
        func sample(_ offsets: inout [Int], alongRows: Bool, backwards: Bool) -> Int {
            let (length, stride) = alongRows ? (plane.width, format.bytes) : (plane.height, plane.rowStride)
            let count = max((2 * size * length + longest) / (2 * longest), 1)
            for index in 0..<2 * count {
                let at = (2 * index + 1) * length / (4 * count)
                offsets[index] = (backwards ? length - 1 - at : at) * stride
            }
            return count
        }
        let columns = sample(&across, alongRows: !turned, backwards: (plane.rotation == 90 || plane.rotation == 180) != mirrored)
        let rows = sample(&down, alongRows: turned, backwards: plane.rotation >= 180)
        let (pixels, across, down, red, bytes) = (plane.pixels, across, down, format == .bgr || format == .bgra ? 2 : 0, format.bytes)
        square.withUnsafeMutableBufferPointer { square in
            square.update(repeating: 0)
            for y in 0..<rows {
                let (upper, lower, start) = (down[2 * y], down[2 * y + 1], ((size - rows) / 2 + y) * size + (size - columns) / 2)
                for x in 0..<columns {
                    let (left, right) = (across[2 * x], across[2 * x + 1])
                    func pair(_ row: Int) -> Int { Int(pixels[row &+ left]) &+ Int(pixels[row &+ right]) }
                    func sum(_ channel: Int) -> Int { pair(upper &+ channel) &+ pair(lower &+ channel) }
                    var luma = (sum(0) &+ 2) >> 2
                    if bytes > 1 {
                        let weighted: Int = 77 &* sum(red) &+ 150 &* sum(1) &+ 29 &* sum(2 &- red)
                        luma = (weighted &+ 512) >> 10
                    } else if format == .yuvVideoRange {
                        luma = (min(max(luma - 16, 0), 219) * 255 + 109) / 219
                    }
                    square[start &+ x] = UInt8(truncatingIfNeeded: luma)
                }
            }
        }
    }
}
