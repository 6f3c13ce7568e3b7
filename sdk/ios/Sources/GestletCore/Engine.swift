import Foundation

/// A runtime, which opens the graphs of one format.
public protocol Backend {
    /// The format's name in a manifest.
    var name: String { get }

    func open(_ file: GraphFile) throws -> Graph

    /// Where the graphs that come with Gestlet lie, in this format.
    func folder(of graphs: ShippedGraphs) throws -> URL
}

public enum ShippedGraphs: Sendable {
    case hands, matcher
}

/// One graph in one format.
public struct GraphFile: Sendable {
    public let url: URL
    public let madeWith: String
}

public protocol Graph: AnyObject {
    /// `inputs` are all of the graph's, and `outputs` any of its outputs. The engine keeps them, and the graph.
    func bind(inputs: [Tensor], outputs: [Tensor]) throws -> Engine
}

/// A graph that is bound to its tensors.
public protocol Engine: AnyObject {
    /// Reads the inputs, and fills the outputs.
    func run() throws
}
