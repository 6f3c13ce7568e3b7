/// Follows one or two hands: finds palms, and gives each hand a slot. hands.py gives the reasons.
public final class HandFollower {
    /// How many the detector gives.
    static let detections = 4

    private static let surePalm = 0.5
    private static let doubtfulPalm = 0.25
    private static let evidence = 1.2
    private static let firstMisfit = 0.1
    private static let sameHand = 0.25
    private static let takeOver = 1.5
    private static let otherPerson = 2.2
    private static let rememberS = 1.0
    private static let retryS = 0.3
    private static let lostWindow = 2.5
    private static let lostPrice = 0.5
    private static let takeOverPrice = 4.0

    public let count: Int
    private let graphs: Graphs
    private var slots, lastInSlot: [Track?]
    private var search = Search()
    private var windows: [Crop] = []
    private var wanted: [Detection] = []

    private var isFull: Bool { slots.allSatisfy { $0 != nil } }
    /// Of slots that are all taken.
    private var smallestSlot: Int { count == 2 && size(1) < size(0) ? 1 : 0 }

    public init(graphs: Graphs, count: Int) {
        self.graphs = graphs
        self.count = count
        slots = Array(repeating: nil, count: count)
        lastInSlot = slots
    }

    /// The joints of the hand in a slot, if there is one.
    public func points(_ slot: Int) -> [Float]? { slots[slot]?.points }

    public func isRight(_ slot: Int) -> Bool { slots[slot]?.isRight == true }

    func reset() {
        slots.fill(nil)
        lastInSlot.fill(nil)
        search = Search()
    }

    public func follow(_ picture: Picture, timeS: Double) throws {
        for slot in 0..<count {
            guard let last = lost(slot, within: Self.retryS, of: timeS) else { continue }
            try consider((Self.surePalm, last.crop), in: picture, timeS: timeS)
        }
        windows.removeAll(keepingCapacity: true)
        try followTracks(picture, timeS: timeS)
        if windows.isEmpty {
            let price = searchPrice(timeS)
            search.plan(picture, timeS: timeS, hands: slots, price: price, windows: &windows)
        }
        for window in windows { try look(at: window, in: picture, timeS: timeS) }
        dropExtraTrack()
        for slot in 0..<count { lastInSlot[slot] = slots[slot] ?? lastInSlot[slot] }
    }

    /// Adds a window for each hand that is lost.
    private func followTracks(_ picture: Picture, timeS: Double) throws {
        for slot in 0..<count {
            guard let track = slots[slot], try !track.follow(graphs, picture: picture, timeS: timeS) else { continue }
            slots[slot] = nil
            if !track.isConvincing {
                lastInSlot[slot] = nil
            } else if search.spend(Self.lostPrice, timeS: timeS) {
                var window = track.crop
                window.acrossX *= Self.lostWindow
                window.acrossY *= Self.lostWindow
                windows.append(window)
            }
        }
    }

    private func lost(_ slot: Int, within seconds: Double, of timeS: Double) -> Track? {
        guard slots[slot] == nil, let last = lastInSlot[slot], timeS - last.readS < seconds else { return nil }
        return last
    }

    private func searchPrice(_ timeS: Double) -> Double {
        if isFull { return Self.takeOverPrice }
        return slots.indices.contains { lost($0, within: Self.rememberS, of: timeS) != nil } ? Self.lostPrice : 1
    }

    private func look(at window: Crop, in picture: Picture, timeS: Double) throws {
        wanted.removeAll(keepingCapacity: true)
        for palm in try graphs.detect(picture, window: window) {
            if palm.score >= Self.doubtfulPalm && isWanted(palm.crop) { wanted.append(palm) }
        }
        for (rank, palm) in wanted.enumerated() where rank == 0 || palm.score >= Self.surePalm {
            try consider(palm, in: picture, timeS: timeS)
        }
    }

    /// Reads a detected palm if it could get a slot, and gives it one if it is a hand.
    private func consider(_ palm: Detection, in picture: Picture, timeS: Double) throws {
        guard isWanted(palm.crop) else { return }
        let needed = max(Self.evidence - palm.score, Track.stays)
        let reading = try graphs.readWell(picture, crop: palm.crop, minPresence: needed, maxMisfit: Self.firstMisfit)
        guard let reading, isWanted(reading.nextCrop) else { return }
        if isFull { slots[smallestSlot] = nil }
        let track = Track(reading, picture: picture, timeS: timeS)
        slots[slot(for: track)] = track
    }

    private func isWanted(_ crop: Crop) -> Bool {
        for case let track? in slots {
            if holdOneHand(crop, track.crop) || track.crop.side > Self.otherPerson * crop.side { return false }
        }
        return !isFull || crop.side > Self.takeOver * size(smallestSlot)
    }

    /// The free slot of a hand just lost near here, or else the one that its handedness names.
    private func slot(for found: Track) -> Int {
        if count == 1 || slots[1] != nil { return 0 }
        if slots[0] != nil { return 1 }
        let first = distance(of: found, toLostIn: 0)
        let second = distance(of: found, toLostIn: 1)
        return second < first || (second == first && found.isRight) ? 1 : 0
    }

    private func distance(of found: Track, toLostIn slot: Int) -> Double {
        guard let last = lost(slot, within: Self.rememberS, of: found.readS) else { return 1 }
        return min(last.crop.distance(to: found.crop) / last.crop.side, 1)
    }

    /// Two tracks may have slid onto one hand, or a much nearer hand may have arrived.
    private func dropExtraTrack() {
        guard count == 2, let first = slots[0], let second = slots[1] else { return }
        let smaller = smallestSlot
        if holdOneHand(first.crop, second.crop) || size(1 - smaller) > Self.otherPerson * size(smaller) {
            slots[smaller] = nil
        }
    }

    private func size(_ slot: Int) -> Double { slots[slot]?.crop.side ?? 0 }

    private func holdOneHand(_ first: Crop, _ second: Crop) -> Bool {
        first.distance(to: second) < Self.sameHand * max(first.side, second.side)
    }
}
