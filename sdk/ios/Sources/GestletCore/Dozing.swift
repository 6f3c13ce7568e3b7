/// Compares the last square of each step with the one at which the picture last changed.
struct Dozing {
    private static let stillS = 1.2
    private static let firstSteps = 3
    private static let cell = 4
    private static let changedLevels: Int32 = 7

    private let size: Int
    private let channels: Int
    private let stillStepsNeeded: Int
    private var cells: [Int32]
    private var newCells: [Int32]
    private var hasCells = false
    private var stillSteps = 0

    var isAsleep: Bool { stillSteps > stillStepsNeeded }

    init(manifest: Manifest) {
        let timing = manifest.timing
        let stillS = max(Self.stillS, Double(timing.frames) * timing.interval_s)
        size = manifest.size
        channels = manifest.colour ? rgbChannels : 1
        stillStepsNeeded = Int((stillS / (Double(timing.hop) * timing.interval_s)).rounded())
        let count = (size / Self.cell) * (size / Self.cell) * channels
        cells = Array(repeating: 0, count: count)
        newCells = Array(repeating: 0, count: count)
    }

    mutating func reset() {
        hasCells = false
        stillSteps = 0
    }

    mutating func watch(_ square: UnsafeRawBufferPointer) {
        sumCells(square)
        let limit = Self.changedLevels * Int32(Self.cell * Self.cell)
        if hasCells && cells.elementsEqual(newCells, by: { abs($0 - $1) <= limit }) {
            stillSteps += 1
            return
        }
        swap(&cells, &newCells)
        stillSteps = hasCells ? 0 : max(stillStepsNeeded - Self.firstSteps + 1, 0)
        hasCells = true
    }

    private mutating func sumCells(_ square: UnsafeRawBufferPointer) {
        let across = size / Self.cell
        let rowBytes = size * channels
        var index = 0
        for row in 0..<across {
            for column in 0..<across {
                let corner = Self.cell * (row * rowBytes + column * channels)
                for first in corner..<corner + channels {
                    var sum: Int32 = 0
                    for y in 0..<Self.cell {
                        for x in 0..<Self.cell { sum &+= Int32(square[first &+ y &* rowBytes &+ x &* channels]) }
                    }
                    newCells[index] = sum
                    index += 1
                }
            }
        }
    }
}
