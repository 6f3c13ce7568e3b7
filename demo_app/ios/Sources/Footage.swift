import Foundation
import GestletCore

/// Made-up input to time a bundle on: one second of frames or skeletons, over and over.
struct Footage {
    // The video that every platform's cost is given for.
    static let fps = 30
    private static let width = 640
    private static let height = 480

    private static let roomLevel = 40
    private static let stripeWidth = 61
    private static let barLevel: UInt8 = 200
    private static let barWidth = 60

    let name: String
    private let isVideo: Bool
    private let frames: [[UInt8]]
    private let skeletons: [[Float]]

    init(manifest: Manifest) {
        isVideo = manifest.isVideo
        name = manifest.isVideo ? "made-up 640x480 YUV at 30 fps" : "made-up keypoints at 30 fps"
        frames = (0..<Self.fps).map(Self.movingBar)
        skeletons = (0..<Self.fps).map { Self.swayingSkeleton($0, joints: manifest.joints.count) }
    }

    /// Pushes the frame with this number, at its own time.
    func push(_ index: Int, to recognizer: Recognizer) throws {
        let timeS = Double(index) / Double(Self.fps)
        guard isVideo else {
            _ = try recognizer.pushKeypoints(skeletons[index % Self.fps], timeS: timeS)
            return
        }
        try frames[index % Self.fps].withUnsafeBytes { luma in
            let plane = try Plane(
                luma, format: .gray, width: Self.width, height: Self.height, rowStride: Self.width)
            _ = try recognizer.push(plane, timeS: timeS)
        }
    }

    /// A bright bar that swings across a dark, striped room. The cost hardly depends on the picture.
    private static func movingBar(_ index: Int) -> [UInt8] {
        var luma = (0..<width * height).map { (at: Int) in UInt8(roomLevel + at % stripeWidth) }
        let swing = sin(2 * Double.pi * Double(index) / Double(fps))
        let left = width / 2 + Int(Double(width / 3) * swing)
        for row in height / 3..<height {
            for column in left..<left + barWidth { luma[row * width + column] = barLevel }
        }
        return luma
    }

    private static func swayingSkeleton(_ index: Int, joints: Int) -> [Float] {
        (0..<3 * joints).map { (coordinate: Int) -> Float in
            let place = sin(Float(2 * coordinate))
            let sway = 0.1 * sin(Float(index) / 5 + Float(coordinate))
            return place + sway
        }
    }
}
