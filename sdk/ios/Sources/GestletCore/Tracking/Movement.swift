/// The cells of a thumbnail that have changed, and still await a look at each scale. search.py gives the reasons.
struct Movement {
    private static let side = 64
    private static let cells = side * side
    private static let block = 8
    private static let blocks = side / block
    private static let changedLevels = 14
    private static let changedCells = 4
    private static let close = 0.45
    private static let closest = 0.24
    private static let smallMovementCells = 120
    private static let margin = 0.4

    private var sampler = Sampler(size: side)
    private var thumbnail = [UInt8](repeating: 0, count: cells)
    private var fresh = [UInt8](repeating: 0, count: cells)
    private var differs = [Bool](repeating: false, count: cells)
    private var changed = [Bool](repeating: false, count: cells)
    private var awaitsWide = false
    private var awaitsMiddle = [Bool](repeating: false, count: cells)
    /// For how many close looks each changed cell has waited, plus one.
    private var awaitsClose = [Int](repeating: 0, count: cells)
    private var blockWaits = [Int](repeating: 0, count: blocks * blocks)

    mutating func start(_ picture: Picture) {
        sampler.brightness(picture, crop: Crop(whole: picture), into: &thumbnail)
        awaitsWide = false
        awaitsMiddle.fill(false)
        awaitsClose.fill(0)
    }

    /// Returns whether anything but `hands` has moved.
    mutating func note(_ picture: Picture, hands: [Track?]) -> Bool {
        sampler.brightness(picture, crop: Crop(whole: picture), into: &fresh)
        for cell in 0..<Self.cells { differs[cell] = abs(Int(fresh[cell]) - Int(thumbnail[cell])) > Self.changedLevels }
        if differs.howMany({ $0 }) < Self.changedCells { return false }
        for cell in 0..<Self.cells { changed[cell] = differs[cell] && hasNeighbour(cell) && isInside(picture, cell) }
        for case let hand? in hands { Self.forEachCell(of: hand.crop, in: picture) { changed[$0] = false } }
        if changed.howMany({ $0 }) < Self.changedCells { return false }
        swap(&thumbnail, &fresh)
        awaitsWide = true
        for cell in 0..<Self.cells where changed[cell] {
            awaitsMiddle[cell] = true
            awaitsClose[cell] = max(awaitsClose[cell], 1)
        }
        return true
    }

    mutating func wideWindow(_ picture: Picture) -> Crop? {
        defer { awaitsWide = false }
        return awaitsWide ? Crop(in: picture, x: 0.5, y: 0.5, share: Search.wide) : nil
    }

    /// Around all that has changed.
    mutating func middleWindow(_ picture: Picture) -> Crop? {
        var (left, top, right, bottom) = (Self.side, Self.side, 0, 0)
        for cell in 0..<Self.cells where awaitsMiddle[cell] {
            let (row, column) = cell.quotientAndRemainder(dividingBy: Self.side)
            left = min(left, column)
            top = min(top, row)
            right = max(right, column + 1)
            bottom = max(bottom, row + 1)
        }
        if right == 0 { return nil }
        awaitsMiddle.fill(false)
        let side = Double(Self.side)
        let share = (Double(max(right - left, bottom - top)) / side + Self.margin).clamped(Search.tile, 1)
        return Crop(in: picture, x: Double(left + right) / 2 / side, y: Double(top + bottom) / 2 / side, share: share)
    }

    /// At the block whose cells have waited longest in all.
    mutating func closeWindow(_ picture: Picture) -> Crop? {
        let waiting = awaitsClose.howMany { $0 > 0 }
        if waiting < Self.changedCells { return nil }
        blockWaits.fill(0)
        for cell in 0..<Self.cells {
            let (row, column) = cell.quotientAndRemainder(dividingBy: Self.side)
            blockWaits[row / Self.block * Self.blocks + column / Self.block] += awaitsClose[cell]
        }
        let block = blockWaits.indices.reduce(0) { blockWaits[$1] > blockWaits[$0] ? $1 : $0 }
        let window = Crop(
            in: picture,
            x: (Double(block % Self.blocks) + 0.5) / Double(Self.blocks),
            y: (Double(block / Self.blocks) + 0.5) / Double(Self.blocks),
            share: waiting < Self.smallMovementCells ? Self.closest : Self.close)
        Self.forEachCell(of: window, in: picture) { awaitsClose[$0] = 0 }
        for cell in 0..<Self.cells where awaitsClose[cell] > 0 { awaitsClose[cell] += 1 }
        return window
    }

    private func hasNeighbour(_ cell: Int) -> Bool {
        let side = Self.side
        let (row, column) = cell.quotientAndRemainder(dividingBy: side)
        if (column > 0 && differs[cell - 1]) || (column < side - 1 && differs[cell + 1]) { return true }
        return (row > 0 && differs[cell - side]) || (row < side - 1 && differs[cell + side])
    }

    private func isInside(_ picture: Picture, _ cell: Int) -> Bool {
        let side = Double(Self.side)
        let (width, height) = (Double(picture.right - picture.left), Double(picture.bottom - picture.top))
        func fromMiddle(_ index: Int) -> Double { abs(Double(index) + 0.5 - side / 2) * max(width, height) / side }
        return fromMiddle(cell % Self.side) < width / 2 && fromMiddle(cell / Self.side) < height / 2
    }

    /// Those that `crop` would cover if it were upright.
    private static func forEachCell(of crop: Crop, in picture: Picture, visit: (Int) -> Void) {
        let whole = Crop(whole: picture)
        let reach = crop.side / whole.acrossX * Double(side) / 2
        func covered(around offset: Double) -> Range<Int> {
            let middle = (offset / whole.acrossX + 0.5) * Double(side)
            let first = Int(flooring: middle - reach).clamped(0, side)
            return first..<Int(flooring: (middle + reach).rounded(.up)).clamped(first, side)
        }
        let columns = covered(around: crop.x - whole.x)
        for row in covered(around: crop.y - whole.y) {
            for column in columns { visit(row * side + column) }
        }
    }
}
