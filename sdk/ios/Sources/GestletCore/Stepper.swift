/// Gathers ticks into steps, and carries the graph's state from one step to the next.
public struct Stepper {
    /// The last step's.
    public private(set) var outputs: GraphOutputs
    private let engine: Engine
    private let timing: Manifest.Timing
    private let tickBytes: Int
    private var window: [UInt8]
    private var past: [Float]
    private var filled = 0
    private var dozing: Dozing?

    /// Whether a step's ticks are gathered. Then `runStep` must come before the next `add`.
    public var isFull: Bool { filled == timing.frames }

    /// If it `dozes`, it keeps its last answer for as long as a video's picture stays the same.
    public init(engine: Engine, manifest: Manifest, dozes: Bool = false) {
        dozing = dozes && manifest.isVideo ? Dozing(manifest: manifest) : nil
        self.engine = engine
        timing = manifest.timing
        outputs = GraphOutputs(manifest: manifest)
        past = Array(repeating: 0, count: manifest.state_size)
        let valueBytes = manifest.isVideo ? 1 : MemoryLayout<Float>.size
        let stepBytes = manifest.stepShape.reduce(1, *) * valueBytes
        window = Array(repeating: 0, count: stepBytes)
        tickBytes = stepBytes / manifest.timing.frames
    }

    public mutating func reset() {
        filled = 0
        past.fillWithZeros()
        dozing?.reset()
    }

    /// Whether the next `ticks` may repeat the last one unseen: it dozes, and they end no step.
    public func canSkip(_ ticks: Int) -> Bool { dozing?.isAsleep == true && filled + ticks < timing.frames }

    /// Adds one resized frame, or one skeleton with its presence column.
    public mutating func add(_ tick: UnsafeRawBufferPointer) {
        let start = filled * tickBytes
        window.replaceSubrange(start..<start + tickBytes, with: tick)
        filled += 1
        if isFull { dozing?.watch(tick) }
    }

    /// Runs the graph, which fills `outputs`, and drops the oldest ticks.
    public mutating func runStep() throws {
        filled -= timing.hop
        if dozing?.isAsleep != true {
            try window.withUnsafeBytes { try engine.run(step: $0, past: past, outputs: &outputs) }
            swap(&past, &outputs.nextPast)
        }
        let droppedBytes = timing.hop * tickBytes
        window.withUnsafeMutableBytes { bytes in
            bytes.copyMemory(from: UnsafeRawBufferPointer(rebasing: bytes[droppedBytes...]))
        }
    }
}
