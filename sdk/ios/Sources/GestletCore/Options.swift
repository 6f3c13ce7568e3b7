import Foundation

public struct Options: Sendable {
    /// Whether the upright frames or keypoints are mirror images of what the model was trained on.
    public var mirrored: Bool
    /// From 0 (fewer false events) to 1 (fewer misses); 0.5 is as trained.
    public var sensitivity: Double
    /// The gestures that may fire; by default, all.
    public var labels: Set<String>?
    /// Nothing outside it counts.
    public var region: Region?
    /// Also follow 1 or 2 hands for `FrameResult.hands`, beside a model that does not read hands.
    public var hands: Int
    /// A file that `save` wrote, in place of the gestures that the bundle has been taught.
    public var taught: URL?

    public init(
        mirrored: Bool = false,
        sensitivity: Double = 0.5,
        labels: Set<String>? = nil,
        region: Region? = nil,
        hands: Int = 0,
        taught: URL? = nil
    ) {
        self.mirrored = mirrored
        self.sensitivity = sensitivity
        self.labels = labels
        self.region = region
        self.hands = hands
        self.taught = taught
    }
}
