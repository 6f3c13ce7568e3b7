/// Samples crops at `size` by `size` places, byte for byte as in Python. docs/tracker-hosts.md gives the arithmetic.
public struct Sampler {
    /// Places are in 4096ths of a pixel.
    private static let fractionBits = 12
    /// The nearest pixel would turn a smaller crop into blocks.
    private static let smallSide = 80.0

    private let size: Int
    /// What a place's column adds to its x and y.
    private var columns: [(x: Int, y: Int)]

    public init(size: Int) {
        self.size = size
        columns = Array(repeating: (0, 0), count: size)
    }

    /// Fills `target` with three bytes for each place. The region's edge repeats outwards.
    public mutating func rgb(_ picture: Picture, crop: Crop, into target: UnsafeMutableRawBufferPointer) {
        precondition(target.count == size * size * rgbChannels)
        let offsets = picture.format.offsets
        // The format is told apart here, and not at each pixel, so that each gets a loop of its own.
        if picture.format.bytes > 1 {
            fill(target, from: picture, crop: crop) { x, y in
                let pixels = picture.pixels
                let at = pixels.offset(x, y)
                return (pixels.level(at &+ offsets.red), pixels.level(at &+ 1), pixels.level(at &+ offsets.blue))
            }
        } else if let chroma = picture.chroma {
            fill(target, from: picture, crop: crop) { x, y in
                let at = chroma.offset(x, y)
                return picture.levels.tinted(picture.luma(x, y), cb: chroma.level(at), cr: chroma.level(at &+ 1))
            }
        } else {
            fill(target, from: picture, crop: crop) { x, y in
                let luma = picture.luma(x, y)
                return (luma, luma, luma)
            }
        }
    }

    /// Green or luma alone. It is enough to notice movement.
    mutating func brightness(_ picture: Picture, crop: Crop, into levels: inout [UInt8]) {
        let green = picture.format.offsets.green
        levels.withUnsafeMutableBufferPointer { target in
            forEachPlace(in: crop) { [target] at, x, y in
                let (column, row) = picture.inside(x >> Self.fractionBits, y >> Self.fractionBits)
                target[at] = picture.pixels.bytes[picture.pixels.offset(column, row) &+ green]
            }
        }
    }

    @inline(__always)
    private mutating func fill(
        _ target: UnsafeMutableRawBufferPointer, from picture: Picture, crop: Crop, pixel: (Int, Int) -> RGB
    ) {
        if crop.side < Self.smallSide {
            forEachPlace(in: crop) { at, x, y in target.put(Self.interpolated(picture, x, y, pixel), atPixel: at) }
        } else {
            forEachPlace(in: crop) { at, x, y in
                let (column, row) = picture.inside(x >> Self.fractionBits, y >> Self.fractionBits)
                target.put(pixel(column, row), atPixel: at)
            }
        }
    }

    @inline(__always)
    private mutating func forEachPlace(in crop: Crop, visit: (_ at: Int, _ x: Int, _ y: Int) -> Void) {
        let size = size
        func step(_ index: Int) -> Double { (Double(index) + 0.5) / Double(size) - 0.5 }
        func fixedPoint(_ place: Double) -> Int { Int(flooring: place * Double(1 << Self.fractionBits)) }
        for column in 0..<size {
            let step = step(column)
            columns[column] = (fixedPoint(crop.x + step * crop.acrossX), fixedPoint(crop.y + step * crop.acrossY))
        }
        let columns = columns
        for row in 0..<size {
            let rowX = fixedPoint(-step(row) * crop.acrossY)
            let rowY = fixedPoint(step(row) * crop.acrossX)
            var at = row * size
            for column in columns {
                visit(at, column.x &+ rowX, column.y &+ rowY)
                at &+= 1
            }
        }
    }

    /// Bilinear, with weights in 16ths.
    @inline(__always)
    private static func interpolated(
        _ picture: Picture, _ placeX: Int, _ placeY: Int, _ pixel: (Int, Int) -> RGB
    ) -> RGB {
        let x = (placeX >> (fractionBits - 4)) - 8
        let y = (placeY >> (fractionBits - 4)) - 8
        var sum: RGB = (128, 128, 128)
        for corner in 0..<4 {
            let (right, lower) = (corner & 1, corner >> 1)
            let weightX = right == 1 ? x & 15 : 16 - (x & 15)
            let weight = weightX &* (lower == 1 ? y & 15 : 16 - (y & 15))
            let (column, row) = picture.inside((x >> 4) &+ right, (y >> 4) &+ lower)
            let colour = pixel(column, row)
            sum.red &+= weight &* colour.red
            sum.green &+= weight &* colour.green
            sum.blue &+= weight &* colour.blue
        }
        return (sum.red >> 8, sum.green >> 8, sum.blue >> 8)
    }
}

extension Picture {
    /// The nearest pixel of the region.
    @inline(__always)
    fileprivate func inside(_ x: Int, _ y: Int) -> (Int, Int) {
        (x.clamped(left, right &- 1), y.clamped(top, bottom &- 1))
    }

    @inline(__always)
    fileprivate func luma(_ x: Int, _ y: Int) -> Int { levels.full(pixels.level(pixels.offset(x, y))) }
}
