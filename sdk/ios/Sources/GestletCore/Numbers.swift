let rgbChannels = 3
/// The coordinates of a point in space. A model may read only the first two.
let xyz = 3
let handJoints = 21
let bodyJoints = 25

// These work in place. To assign an array would share it, and the next change would then allocate a copy.
extension Array {
    mutating func fill(_ value: Element) { withUnsafeMutableBufferPointer { $0.update(repeating: value) } }

    mutating func overwrite(with values: some Collection<Element>, at first: Int = 0) {
        replaceSubrange(first..<first + values.count, with: values)
    }

    func howMany(_ isCounted: (Element) -> Bool) -> Int { reduce(0) { isCounted($1) ? $0 + 1 : $0 } }
}

extension Comparable {
    func clamped(_ lowest: Self, _ highest: Self) -> Self { min(max(self, lowest), highest) }
}

extension Int {
    /// Rounds down, and never traps: a graph may answer with NaN or a huge number.
    init(flooring value: Double) {
        self = value.isNaN ? 0 : Int(value.clamped(-1e12, 1e12).rounded(.down))
    }
}
