import Foundation
import GestletMatcherGraphs

/// The bundles that come with the package. The blank ones know no gesture, and are there to be taught.
public enum BuiltInBundle: String, CaseIterable, Sendable {
    case starter
    case starterHands = "starter-hands"
    case blankHands = "blank-hands"
    case blankBody = "blank-body"

    public var folder: URL {
        get throws { try found(Bundle.module.url(forResource: rawValue, withExtension: "gestlet")) }
    }
}

extension ShippedGraphs {
    var coreMLFolder: URL {
        get throws {
            try found(self == .hands ? Bundle.module.url(forResource: "coreml", withExtension: nil) : matcherFolder)
        }
    }
}

private func found(_ folder: URL?) throws -> URL {
    guard let folder else {
        throw GestletError("The app lacks Gestlet's models. Add the package from a whole checkout of its repository.")
    }
    return folder
}
