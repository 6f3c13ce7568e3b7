import Foundation

/// A mistake in input or set-up. The message names the cause and the remedy.
public struct GestletError: LocalizedError, CustomStringConvertible {
    public let description: String
    public var errorDescription: String? { description }

    public init(_ description: String) { self.description = description }
}
