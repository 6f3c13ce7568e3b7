/// Follows one body. body.py gives the reasons.
final class BodyFollower {
    /// How many MediaPipe gives.
    static let pointCount = 33

    private static let present = 0.5
    private static let visible: Float = 0.5
    private static let snapshotCells = 96
    private static let searchPrice = 0.4

    /// NaN where missing.
    private(set) var points: [Float]

    private let graphs: Graphs
    private let sources: [[Int]]
    private var search = Search()
    private var windows: [Crop] = []
    private var snapshot = Snapshot(cells: snapshotCells)
    private var crop = Crop.zero
    private var isFollowed = false

    /// Each joint is the mean of its `sources` among MediaPipe's points.
    init(graphs: Graphs, sources: [[Int]]) {
        self.graphs = graphs
        self.sources = sources
        points = Array(repeating: .nan, count: xyz * sources.count)
    }

    func reset() {
        isFollowed = false
        search = Search()
    }

    func follow(_ picture: Picture, timeS: Double) throws {
        if isFollowed && snapshot.stillHolds(picture, timeS: timeS) { return }
        let wasFollowed = isFollowed
        isFollowed = try wasFollowed && read(picture)
        if !isFollowed && (wasFollowed || isSearchDue(picture, timeS: timeS)) {
            let best = try graphs.detect(picture, window: Crop(whole: picture))[0]
            crop = best.crop
            isFollowed = try best.score >= Self.present && read(picture)
        }
        if isFollowed {
            snapshot.take(picture, crop: crop, timeS: timeS)
        } else {
            points.fill(.nan)
        }
    }

    private func isSearchDue(_ picture: Picture, timeS: Double) -> Bool {
        windows.removeAll(keepingCapacity: true)
        search.plan(picture, timeS: timeS, hands: [], price: Self.searchPrice, windows: &windows)
        return !windows.isEmpty
    }

    private func read(_ picture: Picture) throws -> Bool {
        let reading = try graphs.read(picture, crop: crop)
        if reading.presence < Self.present { return false }
        crop = reading.nextCrop.rounded
        for at in points.indices {
            let own = sources[at / xyz]
            var sum = 0.0
            for source in own {
                let isVisible = reading.scores[1 + source] >= Self.visible
                sum += isVisible ? Double(reading.points[xyz * source + at % xyz]) : .nan
            }
            points[at] = Float(sum / Double(own.count))
        }
        return true
    }
}
