typealias RGB = (red: Int, green: Int, blue: Int)

/// Turns a frame's levels into full-range RGB, by BT.601. In video range, luma runs from 16 to 235.
struct Levels {
    private static let white = 255
    private static let noChroma = 128
    private static let videoBlack = 16
    private static let videoLumaSpan = 219

    // In 256ths.
    private static let weightBits = 8
    private static let redPerCr = 359
    private static let greenPerCb = -88
    private static let greenPerCr = -183
    private static let bluePerCb = 454

    // In 64ths.
    private static let gainBits = 6
    private static let videoChromaGain = 73

    let isVideoRange: Bool

    @inline(__always)
    func full(_ level: Int) -> Int {
        guard isVideoRange else { return level }
        let span = Self.videoLumaSpan
        return ((level &- Self.videoBlack).clamped(0, span) &* Self.white &+ span / 2) / span
    }

    @inline(__always)
    func tinted(_ fullLuma: Int, cb cbLevel: Int, cr crLevel: Int) -> RGB {
        let cb = centred(cbLevel)
        let cr = centred(crLevel)
        return (
            added(fullLuma, Self.redPerCr &* cr),
            added(fullLuma, Self.greenPerCb &* cb &+ Self.greenPerCr &* cr),
            added(fullLuma, Self.bluePerCb &* cb)
        )
    }

    private func centred(_ level: Int) -> Int {
        let chroma = level &- Self.noChroma
        return isVideoRange ? (chroma &* Self.videoChromaGain) >> Self.gainBits : chroma
    }

    private func added(_ luma: Int, _ weightedChroma: Int) -> Int {
        (luma &+ (weightedChroma >> Self.weightBits)).clamped(0, Self.white)
    }
}

extension UnsafeMutableRawBufferPointer {
    func put(_ colour: RGB, atPixel pixel: Int) {
        let first = rgbChannels &* pixel
        self[first] = UInt8(truncatingIfNeeded: colour.red)
        self[first &+ 1] = UInt8(truncatingIfNeeded: colour.green)
        self[first &+ 2] = UInt8(truncatingIfNeeded: colour.blue)
    }
}
