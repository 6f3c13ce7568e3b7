import Foundation

extension Graphs {
    /// Reads a hand, and once more if the crop fitted it badly. Returns nil where there is none.
    func readWell(_ picture: Picture, crop: Crop, minPresence: Double, maxMisfit: Double) throws -> Reading? {
        func accepted(_ reading: Reading) -> Reading? {
            reading.presence < minPresence || !reading.nextCrop.isCentred(in: picture) ? nil : reading
        }
        let first = try read(picture, crop: crop)
        let better = first.nextCrop
        let turned = hypot(better.acrossX - crop.acrossX, better.acrossY - crop.acrossY)
        let misfit = hypot(better.distance(to: crop), turned / 2) / crop.side
        guard first.presence >= Track.stays, misfit > maxMisfit else { return accepted(first) }
        return accepted(try read(picture, crop: better))
    }
}

/// One hand, from when it is found until it is lost. tracks.py gives the reasons.
final class Track {
    /// The presence that keeps a hand.
    static let stays = 0.4

    private static let snapshotCells = 32
    private static let slow = 0.6
    private static let coastS = 0.09
    private static let maxLeadS = 0.1
    private static let minWaitS = 0.01
    private static let maxMisfit = 0.3
    private static let memory = 0.8
    private static let minMeanPresence = 0.8

    private(set) var points: [Float]
    /// Where to read it next.
    private(set) var crop = Crop.zero
    /// When it was last read.
    private(set) var readS = 0.0

    private var readPoints, jointVelocities: [Float]
    private var snapshot = Snapshot(cells: snapshotCells)
    private var right: Double
    private var presence = 1.0
    private var velocityX = 0.0
    private var velocityY = 0.0
    private var isSlow = false

    var isRight: Bool { right > 0.5 }
    var isConvincing: Bool { presence >= Self.minMeanPresence }

    init(_ reading: Reading, picture: Picture, timeS: Double) {
        points = Array(repeating: 0, count: reading.points.count)
        readPoints = points
        jointVelocities = points
        right = Double(reading.scores[1])
        keep(reading, picture: picture, timeS: timeS)
    }

    /// Brings `points` up to this frame. Returns whether the hand is still there.
    func follow(_ graphs: Graphs, picture: Picture, timeS: Double) throws -> Bool {
        if snapshot.stillHolds(picture, timeS: timeS) { return true }
        let sinceS = timeS - readS
        if sinceS < Self.coastS && isSlow {
            for at in points.indices { points[at] = readPoints[at] + jointVelocities[at] * Float(sinceS) }
            return true
        }

        let leadS = min(sinceS, Self.maxLeadS)
        var ahead = crop
        ahead.x += velocityX * leadS
        ahead.y += velocityY * leadS
        let reading = try graphs.readWell(picture, crop: ahead, minPresence: Self.stays, maxMisfit: Self.maxMisfit)
        guard let reading else { return false }
        measureSpeed(to: reading, waitedS: max(sinceS, Self.minWaitS))
        keep(reading, picture: picture, timeS: timeS)
        return isConvincing
    }

    private func measureSpeed(to reading: Reading, waitedS: Double) {
        velocityX = (reading.nextCrop.x - crop.x) / waitedS
        velocityY = (reading.nextCrop.y - crop.y) / waitedS
        var speed: Float = 0
        for at in points.indices {
            jointVelocities[at] = (reading.points[at] - readPoints[at]) / Float(waitedS)
            if at % xyz < 2 { speed = max(speed, abs(jointVelocities[at])) }
        }
        isSlow = Double(speed) / crop.side < Self.slow && waitedS < 2 * Self.coastS
    }

    private func keep(_ reading: Reading, picture: Picture, timeS: Double) {
        presence = Self.memory * presence + (1 - Self.memory) * reading.presence
        right = Self.memory * right + (1 - Self.memory) * Double(reading.scores[1])
        points.overwrite(with: reading.points)
        readPoints.overwrite(with: reading.points)
        readS = timeS
        crop = reading.nextCrop
        snapshot.take(picture, crop: crop, timeS: timeS)
    }
}
