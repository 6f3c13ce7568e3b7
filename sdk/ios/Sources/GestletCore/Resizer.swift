/// Of a YUV frame, this names the luma plane; in full range, that is `gray`.
public enum PixelFormat {
    case gray, yuvVideoRange, rgb, bgr, rgba, bgra

    public var bytes: Int { self == .gray || self == .yuvVideoRange ? 1 : self == .rgb || self == .bgr ? 3 : 4 }
}

/// A frame's pixels. They need to stay valid only for the call that is given them.
public struct Plane {
    let pixels: UnsafeRawBufferPointer
    let format: PixelFormat
    let width: Int, height: Int, rowStride: Int, rotation: Int
    var chroma: (pixels: UnsafeRawBufferPointer, rowStride: Int)?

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

    /// Adds the plane of Cb and Cr pairs to a luma plane. Only a colour model reads it.
    public mutating func add(chroma pixels: UnsafeRawBufferPointer, rowStride: Int) throws {
        let rowBytes = (width + 1) / 2 * 2
        guard format.bytes == 1, (rowBytes...1 << 30).contains(rowStride), pixels.count >= (height - 1) / 2 * rowStride + rowBytes else {
            throw GestletError("\(pixels.count) bytes in rows of \(rowStride) are not the chroma of a \(format) frame of \(width)×\(height).")
        }
        chroma = (pixels, rowStride)
    }
}

/// Any frame to the model's square, byte for byte as in Python.
public struct Resizer {
    /// The last frame's upright luma or RGB, centred on black.
    public private(set) var square: [UInt8]
    private let size: Int, mirrored: Bool, colour: Bool
    private var across: [Int], down: [Int]

    public init(size: Int, mirrored: Bool, colour: Bool = false) {
        (self.size, self.mirrored, self.colour) = (size, mirrored, colour)
        square = Array(repeating: 0, count: size * size * (colour ? 3 : 1))
        (across, down) = (Array(repeating: 0, count: 2 * size), Array(repeating: 0, count: 2 * size))
    }

    public mutating func resize(_ plane: Plane) {
        let (bytes, videoRange, red) = (plane.format.bytes, plane.format == .yuvVideoRange, plane.format == .bgr || plane.format == .bgra ? 2 : 0)
        func level(_ sum: Int) -> Int { videoRange ? (min(max((sum + 2) >> 2 - 16, 0), 219) * 255 + 109) / 219 : (sum &+ 2) >> 2 }
        square.withUnsafeMutableBufferPointer { $0.update(repeating: 0) }
        if colour {
            eachPixel(of: plane, in: plane.pixels, strides: (plane.rowStride, bytes), shift: 0) { square, at, four in
                for channel in 0..<3 { square[3 * at + channel] = UInt8(level(four.sum(bytes == 1 ? 0 : abs(red - channel)))) }
            }
        } else {
            eachPixel(of: plane, in: plane.pixels, strides: (plane.rowStride, bytes), shift: 0) { square, at, four in
                let weighted: Int = bytes == 1 ? 0 : 77 &* four.sum(red) &+ 150 &* four.sum(1) &+ 29 &* four.sum(2 &- red)
                square[at] = UInt8(truncatingIfNeeded: bytes == 1 ? level(four.sum(0)) : (weighted &+ 512) >> 10)
            }
        }
        guard colour, let chroma = plane.chroma else { return }
        eachPixel(of: plane, in: chroma.pixels, strides: (chroma.rowStride, 2), shift: 1) { square, at, four in
            func tint(_ channel: Int) -> Int { (((four.sum(channel) + 2) >> 2 - 128) * (videoRange ? 73 : 64)) >> 6 }
            let (cb, cr, luma) = (tint(0), tint(1), Int(square[3 * at]))
            let green: Int = -88 * cb - 183 * cr
            square[3 * at] = UInt8(clamping: luma + (359 * cr) >> 8)
            square[3 * at + 1] = UInt8(clamping: luma + green >> 8)
            square[3 * at + 2] = UInt8(clamping: luma + (454 * cb) >> 8)
        }
    }

    /// The four samples of one output pixel.
    private struct Four {
        let pixels: UnsafeRawBufferPointer
        let upper: Int, lower: Int, left: Int, right: Int

        func sum(_ channel: Int) -> Int { pair(upper &+ channel) &+ pair(lower &+ channel) }

        private func pair(_ row: Int) -> Int { Int(pixels[row &+ left]) &+ Int(pixels[row &+ right]) }
    }

    /// Visits each pixel of the picture with its place in the square. A plane of half the size has a `shift` of 1.
    @inline(__always)
    private mutating func eachPixel(
        of plane: Plane, in pixels: UnsafeRawBufferPointer, strides: (row: Int, pixel: Int), shift: Int,
        visit: (UnsafeMutableBufferPointer<UInt8>, Int, Four) -> Void
    ) {
        let (size, turned, longest) = (size, plane.rotation % 180 != 0, max(plane.width, plane.height))
        /// Fills `offsets` with two samples per output pixel along one upright axis, and returns the pixels' count.
        func sample(_ offsets: inout [Int], alongRows: Bool, backwards: Bool) -> Int {
            let (length, stride) = alongRows ? (plane.width, strides.pixel) : (plane.height, strides.row)
            let count = max((2 * size * length + longest) / (2 * longest), 1)
            for index in 0..<2 * count {
                let at = (2 * index + 1) * length / (4 * count)
                offsets[index] = ((backwards ? length - 1 - at : at) >> shift) * stride
            }
            return count
        }
        let columns = sample(&across, alongRows: !turned, backwards: (plane.rotation == 90 || plane.rotation == 180) != mirrored)
        let rows = sample(&down, alongRows: turned, backwards: plane.rotation >= 180)
        let (across, down) = (across, down)
        square.withUnsafeMutableBufferPointer { square in
            for y in 0..<rows {
                let (upper, lower, start) = (down[2 * y], down[2 * y + 1], ((size - rows) / 2 + y) * size + (size - columns) / 2)
                for x in 0..<columns {
                    visit(square, start &+ x, Four(pixels: pixels, upper: upper, lower: lower, left: across[2 * x], right: across[2 * x + 1]))
                }
            }
        }
    }
}
