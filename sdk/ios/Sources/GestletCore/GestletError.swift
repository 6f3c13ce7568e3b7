import Foundation

/// A mistake in input or set-up. The message names the cause and the remedy.
public struct GestletError: LocalizedError, CustomStringConvertible {
    public let description: String
    public var errorDescription: String? { description }

    public init(_ description: String) { self.description = description }
}

/// An example was not taught. The message is fit to show to the person who gave it.
public struct BadExampleError: LocalizedError, CustomStringConvertible {
    public enum Reason: String, Sendable {
        case unseen, tooLike = "too-like", ordinary
    }

    public let description: String
    public let reason: Reason
    /// The known gesture that it is too like.
    public internal(set) var like: String?
    public var errorDescription: String? { description }
}
