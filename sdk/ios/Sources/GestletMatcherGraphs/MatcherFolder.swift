// A target of its own, since one target cannot hold two folders that are both named "coreml".
import Foundation

public var matcherFolder: URL? { Bundle.module.url(forResource: "coreml", withExtension: nil) }
