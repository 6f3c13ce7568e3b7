/// Decides when and where the detector looks. search.py gives the reasons.
struct Search {
    // Sides of windows, as shares of the picture's longer side.
    static let wide = 1.4
    static let tile = 2.0 / 3
    private static let twoTiles = 0.8

    private static let looks = 3
    private static let searchesPerS = 3.0
    private static let savedSearches = 6.0
    private static let sweepIntervalS = 3.0
    private static let maxSweepIntervalS = 10.0
    private static let quietAfterS = 1.0
    private static let quietIntervalS = 0.12

    private var movement = Movement()
    private var budget = savedSearches
    private var budgetS = -Double.infinity
    private var comparedS = -Double.infinity
    private var sweptS = 0.0
    private var movedS = 0.0
    private var sweeps = 0
    private var turn = 0
    private var hasLooked = false

    /// Pays for one search, if the budget allows it.
    mutating func spend(_ price: Double, timeS: Double) -> Bool {
        guard canPay(price, timeS: timeS) else { return false }
        budget -= price
        return true
    }

    /// Adds where to search this frame, if anywhere, to empty `windows`. Movement in `hands` calls for no search.
    mutating func plan(_ picture: Picture, timeS: Double, hands: [Track?], price: Double, windows: inout [Crop]) {
        if !hasLooked {
            hasLooked = true
            movement.start(picture)
            (sweptS, budgetS, movedS) = (timeS, timeS, timeS)
            addTiles(of: picture, to: &windows)
            budget -= Double(windows.count)
            return
        }
        guard canPay(price, timeS: timeS) else { return }
        if timeS - movedS < Self.quietAfterS || timeS - comparedS >= Self.quietIntervalS {
            comparedS = timeS
            if movement.note(picture, hands: hands) { movedS = timeS }
        }
        if timeS - sweptS >= min(Self.sweepIntervalS + max(sweptS - movedS, 0), Self.maxSweepIntervalS) {
            sweptS = timeS
            sweeps += 1
            addTiles(of: picture, to: &windows)
            windows.swapAt(0, sweeps % windows.count)
            windows.removeLast(windows.count - 1)
        } else if let window = nextLook(at: picture) {
            windows.append(window)
        }
        if !windows.isEmpty { budget -= price }
    }

    private mutating func nextLook(at picture: Picture) -> Crop? {
        for _ in 0..<Self.looks {
            let window: Crop?
            switch turn {
            case 0: window = movement.middleWindow(picture)
            case 1: window = movement.closeWindow(picture)
            default: window = movement.wideWindow(picture)
            }
            turn = (turn + 1) % Self.looks
            if let window { return window }
        }
        return nil
    }

    private mutating func canPay(_ price: Double, timeS: Double) -> Bool {
        budget = min(budget + (timeS - budgetS) * Self.searchesPerS, Self.savedSearches)
        budgetS = timeS
        return budget >= price
    }

    /// The whole picture at two scales, and then in tiles.
    private func addTiles(of picture: Picture, to windows: inout [Crop]) {
        let whole = Crop(whole: picture)
        windows.append(whole)
        windows.append(Crop(in: picture, x: 0.5, y: 0.5, share: Self.wide))
        let rows = Double(picture.bottom - picture.top) > Self.twoTiles * whole.side ? 2 : 1
        let columns = Double(picture.right - picture.left) > Self.twoTiles * whole.side ? 2 : 1
        for row in 0..<rows {
            for column in 0..<columns {
                let x = columns == 1 ? 0.5 : Double(column)
                windows.append(Crop(in: picture, x: x, y: rows == 1 ? 0.5 : Double(row), share: Self.tile))
            }
        }
    }
}
