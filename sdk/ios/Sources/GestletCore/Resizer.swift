/// Any frame to the model's square, byte for byte as in Python.
///
/// Each output pixel is the mean of 2×2 samples. docs/hosts.md gives the arithmetic.
/// The inner loops use `&+` and `&*`, which skip a check for overflows that cannot happen.
public struct Resizer {
    // BT.601's weights, in 256ths.
    private static let redWeight = 77
    private static let greenWeight = 150
    private static let blueWeight = 29

    /// The last frame's upright luma or RGB, centred on black.
    public private(set) var square: [UInt8]
    private let size: Int
    private let colour: Bool
    private var across: SampleAxis
    private var down: SampleAxis

    public init(size: Int, colour: Bool = false) {
        self.size = size
        self.colour = colour
        square = Array(repeating: 0, count: size * size * (colour ? rgbChannels : 1))
        across = SampleAxis(size: size)
        down = SampleAxis(size: size)
    }

    public mutating func resize(_ picture: Picture) {
        square.fill(0)
        if colour {
            copyColour(picture)
            if let chroma = picture.chroma { tint(picture, with: chroma) }
        } else if picture.format.bytes == 1 {
            copyLuma(picture)
        } else {
            convertToGrey(picture)
        }
    }

    private mutating func copyLuma(_ picture: Picture) {
        let levels = picture.levels
        forEachPixel(of: picture, in: picture.pixels) { square, at, samples in
            square[at] = UInt8(truncatingIfNeeded: levels.full(samples.mean(0)))
        }
    }

    private mutating func copyColour(_ picture: Picture) {
        let levels = picture.levels
        let (red, green, blue) = picture.format.offsets
        forEachPixel(of: picture, in: picture.pixels) { square, at, samples in
            func level(_ channel: Int) -> Int { levels.full(samples.mean(channel)) }
            square.put((level(red), level(green), level(blue)), atPixel: at)
        }
    }

    private mutating func convertToGrey(_ picture: Picture) {
        let offsets = picture.format.offsets
        forEachPixel(of: picture, in: picture.pixels) { square, at, samples in
            let red = Self.redWeight &* samples.sum(offsets.red)
            let green = Self.greenWeight &* samples.sum(offsets.green)
            let blue = Self.blueWeight &* samples.sum(offsets.blue)
            let weighted = red &+ green &+ blue
            square[at] = UInt8(truncatingIfNeeded: (weighted &+ 512) >> 10)  // four samples, in 256ths, rounded
        }
    }

    /// Adds a YUV frame's chroma to the colour square that was made of its luma.
    private mutating func tint(_ picture: Picture, with chroma: UprightRaster) {
        let levels = picture.levels
        forEachPixel(of: picture, in: chroma) { square, at, samples in
            let luma = Int(square[rgbChannels * at])
            square.put(levels.tinted(luma, cb: samples.mean(0), cr: samples.mean(1)), atPixel: at)
        }
    }

    /// Visits each pixel of the picture, with its place in the square.
    @inline(__always)
    private mutating func forEachPixel(
        of picture: Picture,
        in raster: UprightRaster,
        visit: (_ square: UnsafeMutableRawBufferPointer, _ at: Int, Samples) -> Void
    ) {
        let longest = max(picture.right - picture.left, picture.bottom - picture.top)
        across.place(on: raster.columns, range: picture.left..<picture.right, longest: longest)
        down.place(on: raster.rows, range: picture.top..<picture.bottom, longest: longest)
        square.withUnsafeMutableBytes { [size, across, down] square in
            across.offsets.withUnsafeBufferPointer { columns in
                for y in 0..<down.pixels {
                    let rowStart = (down.margin + y) * size + across.margin
                    let upper = down.offsets[2 * y]
                    let lower = down.offsets[2 * y + 1]
                    for x in 0..<across.pixels {
                        let left = columns[2 &* x]
                        let right = columns[2 &* x &+ 1]
                        let samples = Samples(bytes: raster.bytes, upper: upper, lower: lower, left: left, right: right)
                        visit(square, rowStart &+ x, samples)
                    }
                }
            }
        }
    }
}

/// Where the samples lie along one axis of the upright picture: two for each output pixel.
private struct SampleAxis {
    /// In bytes, into the frame as it is stored.
    private(set) var offsets: [Int]
    /// How many of the square's pixels the picture takes up.
    private(set) var pixels = 0
    private let size: Int

    /// The black pixels before the picture.
    var margin: Int { (size - pixels) / 2 }

    init(size: Int) {
        self.size = size
        offsets = Array(repeating: 0, count: 2 * size)
    }

    mutating func place(on axis: UprightRaster.Axis, range: Range<Int>, longest: Int) {
        pixels = max((2 * size * range.count + longest) / (2 * longest), 1)
        for sample in 0..<2 * pixels {
            offsets[sample] = axis.offset(range.lowerBound + (2 * sample + 1) * range.count / (4 * pixels))
        }
    }
}

/// The 2×2 samples of one output pixel.
private struct Samples {
    let bytes: UnsafeRawBufferPointer
    let upper, lower, left, right: Int

    func sum(_ channelOffset: Int) -> Int { sumOfRow(upper &+ channelOffset) &+ sumOfRow(lower &+ channelOffset) }

    func mean(_ channelOffset: Int) -> Int { (sum(channelOffset) &+ 2) >> 2 }

    private func sumOfRow(_ row: Int) -> Int { Int(bytes[row &+ left]) &+ Int(bytes[row &+ right]) }
}
