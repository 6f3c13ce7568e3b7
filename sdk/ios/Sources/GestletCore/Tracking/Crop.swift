import Foundation

/// A turned square in the upright picture: its centre, and the vector along its top edge.
public struct Crop: Sendable {
    public var x, y, acrossX, acrossY: Double

    static let zero = Crop(x: 0, y: 0, acrossX: 0)

    var side: Double { hypot(acrossX, acrossY) }

    public init(x: Double, y: Double, acrossX: Double, acrossY: Double = 0) {
        self.x = x
        self.y = y
        self.acrossX = acrossX
        self.acrossY = acrossY
    }

    /// The smallest upright square around the picture's region.
    init(whole picture: Picture) {
        let side = max(picture.right - picture.left, picture.bottom - picture.top)
        let x = Double(picture.left + picture.right) / 2
        self.init(x: x, y: Double(picture.top + picture.bottom) / 2, acrossX: Double(side))
    }

    /// An upright square at x and y, which run from 0 to 1 in the whole crop, moved to lie inside the region.
    init(in picture: Picture, x: Double, y: Double, share: Double) {
        let whole = Crop(whole: picture)
        let side = share * whole.acrossX
        let slackX = max(Double(picture.right - picture.left) - side, 0) / 2
        let slackY = max(Double(picture.bottom - picture.top) - side, 0) / 2
        let offsetX = ((x - 0.5) * whole.acrossX).clamped(-slackX, slackX)
        let offsetY = ((y - 0.5) * whole.acrossX).clamped(-slackY, slackY)
        self.init(x: whole.x + offsetX, y: whole.y + offsetY, acrossX: side)
    }

    init(_ crops: Tensor, row: Int) {
        func value(_ column: Int) -> Double { Double(crops[4 * row + column]) }
        self.init(x: value(0), y: value(1), acrossX: value(2), acrossY: value(3))
    }

    /// Whole pixels, so that runtimes which differ in the last digits still sample the same crop.
    var rounded: Crop {
        Crop(x: floor(x + 0.5), y: floor(y + 0.5), acrossX: floor(acrossX + 0.5), acrossY: floor(acrossY + 0.5))
    }

    func distance(to other: Crop) -> Double { hypot(x - other.x, y - other.y) }

    func isCentred(in picture: Picture) -> Bool {
        let isAcross = Double(picture.left) <= x && x <= Double(picture.right)
        return isAcross && Double(picture.top) <= y && y <= Double(picture.bottom)
    }

    func write(to tensor: Tensor) {
        tensor[0] = Float(x)
        tensor[1] = Float(y)
        tensor[2] = Float(acrossX)
        tensor[3] = Float(acrossY)
    }
}
