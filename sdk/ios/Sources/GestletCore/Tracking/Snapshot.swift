/// The brightness of a crop at one moment. It tells whether a hand or a body may have moved since it was read.
struct Snapshot {
    // stillness.py gives the reasons.
    private static let maxAgeS = 0.45
    private static let changedCells = 6
    private static let minChangedLevels = 10.0
    private static let changedContrast = 0.4

    private var sampler: Sampler
    private var crop = Crop.zero
    private var levels, laterLevels: [UInt8]
    private var takenS = 0.0
    private var limit = 0

    init(cells: Int) {
        sampler = Sampler(size: cells)
        levels = Array(repeating: 0, count: cells * cells)
        laterLevels = levels
    }

    mutating func take(_ picture: Picture, crop: Crop, timeS: Double) {
        sampler.brightness(picture, crop: crop, into: &levels)
        self.crop = crop
        takenS = timeS
        let count = Double(levels.count)
        let mean = Double(levels.reduce(0) { $0 + Int($1) }) / count
        let squares = levels.reduce(0.0) { $0 + (Double($1) - mean) * (Double($1) - mean) }
        limit = Int(max(Self.minChangedLevels, Self.changedContrast * (squares / count).squareRoot()))
    }

    mutating func stillHolds(_ picture: Picture, timeS: Double) -> Bool {
        if timeS - takenS >= Self.maxAgeS { return false }
        sampler.brightness(picture, crop: crop, into: &laterLevels)
        var changed = 0
        for (before, now) in zip(levels, laterLevels) where abs(Int(now) - Int(before)) > limit { changed += 1 }
        return changed < Self.changedCells
    }
}
