/// Any frame to the model's square, byte for byte as in Python.
///
/// Each output pixel is the mean of 2×2 samples. docs/hosts.md gives the arithmetic.
/// The inner loops use `&+` and `&*`, which skip a check for overflows that cannot happen.
public struct Resizer {
    /// The last frame's upright luma or RGB, centred on black.
    public private(set) var square: [UInt8]
    private let size: Int
    private let mirrored: Bool
    private let colour: Bool
    private var across: SampleAxis
    private var down: SampleAxis

    public init(size: Int, mirrored: Bool, colour: Bool = false) {
        self.size = size
        self.mirrored = mirrored
        self.colour = colour
        let channels = colour ? rgbChannels : 1
        square = Array(repeating: 0, count: size * size * channels)
        across = SampleAxis(size: size)
        down = SampleAxis(size: size)
    }

    public mutating func resize(_ plane: Plane) {
        square.fillWithZeros()
        if colour {
            copyColour(plane)
            if let chroma = plane.chroma { tint(plane, with: chroma) }
        } else if plane.format.bytes == 1 {
            copyLuma(plane)
        } else {
            convertToGrey(plane)
        }
    }

    private mutating func copyLuma(_ plane: Plane) {
        let range = LevelRange(of: plane.format)
        forEachPixel(of: plane, in: plane.pixels) { square, at, samples in
            square[at] = range.fullLuma(samples.mean(0))
        }
    }

    private mutating func copyColour(_ plane: Plane) {
        let range = LevelRange(of: plane.format)
        let offsets = plane.format.offsets
        forEachPixel(of: plane, in: plane.pixels) { square, at, samples in
            let first = rgbChannels * at
            square[first] = range.fullLuma(samples.mean(offsets.red))
            square[first + 1] = range.fullLuma(samples.mean(offsets.green))
            square[first + 2] = range.fullLuma(samples.mean(offsets.blue))
        }
    }

    private mutating func convertToGrey(_ plane: Plane) {
        let offsets = plane.format.offsets
        forEachPixel(of: plane, in: plane.pixels) { square, at, samples in
            let red = Weights.red &* samples.sum(offsets.red)
            let green = Weights.green &* samples.sum(offsets.green)
            let blue = Weights.blue &* samples.sum(offsets.blue)
            let grey = roundedShift(red &+ green &+ blue, by: Weights.bits + Samples.bits)
            square[at] = UInt8(truncatingIfNeeded: grey)
        }
    }

    /// Adds a YUV frame's chroma to the colour square that was made of its luma.
    private mutating func tint(_ plane: Plane, with chroma: Raster) {
        let range = LevelRange(of: plane.format)
        forEachPixel(of: plane, in: chroma) { square, at, samples in
            let cb = range.fullChroma(samples.mean(0))
            let cr = range.fullChroma(samples.mean(1))
            let first = rgbChannels * at
            let luma = Int(square[first])
            square[first] = tinted(luma, by: Weights.redPerCr * cr)
            square[first + 1] = tinted(luma, by: Weights.greenPerCb * cb + Weights.greenPerCr * cr)
            square[first + 2] = tinted(luma, by: Weights.bluePerCb * cb)
        }
    }

    private mutating func placeSamples(of plane: Plane, in raster: Raster) {
        let longest = max(plane.width, plane.height)
        let alongRow = StoredAxis(
            length: plane.width, stride: raster.pixelStride, subsampling: raster.subsampling)
        let alongColumn = StoredAxis(
            length: plane.height, stride: raster.rowStride, subsampling: raster.subsampling)
        let isTurned = !plane.rotation.isMultiple(of: 180)
        let acrossBackwards = (plane.rotation == 90 || plane.rotation == 180) != mirrored
        let downBackwards = plane.rotation >= 180
        across.place(on: isTurned ? alongColumn : alongRow, longest: longest, backwards: acrossBackwards)
        down.place(on: isTurned ? alongRow : alongColumn, longest: longest, backwards: downBackwards)
    }

    /// Visits each pixel of the picture, with its place in the square.
    @inline(__always)
    private mutating func forEachPixel(
        of plane: Plane,
        in raster: Raster,
        visit: (_ square: UnsafeMutableBufferPointer<UInt8>, _ at: Int, Samples) -> Void
    ) {
        placeSamples(of: plane, in: raster)
        square.withUnsafeMutableBufferPointer { [size, across, down] square in
            for y in 0..<down.pixels {
                let rowStart = (down.margin + y) * size + across.margin
                let upper = down.offsets[2 * y]
                let lower = down.offsets[2 * y + 1]
                for x in 0..<across.pixels {
                    let left = across.offsets[2 * x]
                    let right = across.offsets[2 * x + 1]
                    let samples = Samples(
                        bytes: raster.bytes, upper: upper, lower: lower, left: left, right: right)
                    visit(square, rowStart &+ x, samples)
                }
            }
        }
    }
}

/// The rows or the columns of a frame as it is stored.
private struct StoredAxis {
    let length: Int
    let stride: Int
    let subsampling: Int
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

    mutating func place(on axis: StoredAxis, longest: Int, backwards: Bool) {
        pixels = max((2 * size * axis.length + longest) / (2 * longest), 1)
        for sample in 0..<2 * pixels {
            let upright = (2 * sample + 1) * axis.length / (4 * pixels)
            let stored = backwards ? axis.length - 1 - upright : upright
            offsets[sample] = stored / axis.subsampling * axis.stride
        }
    }
}

/// The 2×2 samples of one output pixel.
private struct Samples {
    /// Four samples make a pixel.
    static let bits = 2

    let bytes: UnsafeRawBufferPointer
    let upper: Int
    let lower: Int
    let left: Int
    let right: Int

    func sum(_ channelOffset: Int) -> Int {
        sumOfRow(upper &+ channelOffset) &+ sumOfRow(lower &+ channelOffset)
    }

    func mean(_ channelOffset: Int) -> Int { roundedShift(sum(channelOffset), by: Self.bits) }

    private func sumOfRow(_ row: Int) -> Int { Int(bytes[row &+ left]) &+ Int(bytes[row &+ right]) }
}

/// In video range, luma runs from 16 to 235, and chroma is narrowed too.
private enum LevelRange {
    case full, video

    private static let white = 255
    private static let noChroma = 128
    private static let videoBlack = 16
    private static let videoLumaSpan = 219
    /// In 64ths.
    private static let videoChromaGain = 73
    private static let gainBits = 6

    init(of format: PixelFormat) { self = format == .yuvVideoRange ? .video : .full }

    func fullLuma(_ level: Int) -> UInt8 {
        if self == .full { return UInt8(truncatingIfNeeded: level) }
        let span = Self.videoLumaSpan
        let aboveBlack = min(max(level - Self.videoBlack, 0), span)
        return UInt8(truncatingIfNeeded: (aboveBlack * Self.white + span / 2) / span)
    }

    /// Centred on 0.
    func fullChroma(_ level: Int) -> Int {
        let centred = level - Self.noChroma
        if self == .full { return centred }
        return (centred * Self.videoChromaGain) >> Self.gainBits
    }
}

/// BT.601's weights, in 256ths.
private enum Weights {
    static let bits = 8
    static let red = 77
    static let green = 150
    static let blue = 29
    static let redPerCr = 359
    static let greenPerCb = -88
    static let greenPerCr = -183
    static let bluePerCb = 454
}

/// Divides by 2 to the power of `bits`, to the nearest whole number.
private func roundedShift(_ value: Int, by bits: Int) -> Int {
    let half = 1 << (bits - 1)
    return (value &+ half) >> bits
}

private func tinted(_ luma: Int, by weightedChroma: Int) -> UInt8 {
    UInt8(clamping: luma + (weightedChroma >> Weights.bits))
}
