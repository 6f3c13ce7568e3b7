// swift-tools-version: 6.0
// The models lie outside this folder, which draws a warning for each. The same package at the root has none.
import PackageDescription

// The models stay in the Python package, so that git holds each once. The path is from a target's folder.
// Resources outside a target need tools version 6.0, which prints "Found unhandled resource" and copies them.
let models = "../../../gestlet"

let package = Package(
    name: "Gestlet",
    platforms: [.iOS(.v17), .macOS(.v14)],
    products: [.library(name: "Gestlet", targets: ["Gestlet", "GestletCore"])],
    targets: [
        .target(name: "GestletCore", path: "Sources/GestletCore"),
        .target(
            name: "GestletMatcherGraphs",
            path: "Sources/GestletMatcherGraphs",
            resources: [.copy("\(models)/teaching/matcher_graphs/coreml")]),
        .target(
            name: "Gestlet",
            dependencies: ["GestletCore", "GestletMatcherGraphs"],
            path: "Sources/Gestlet",
            resources: [
                .copy("\(models)/starter.gestlet"),
                .copy("\(models)/starter-hands.gestlet"),
                .copy("\(models)/blank-hands.gestlet"),
                .copy("\(models)/blank-body.gestlet"),
                .copy("\(models)/tracking/hand_graphs/coreml"),
                .copy("\(models)/tracking/NOTICE.txt"),
            ]),
    ],
    swiftLanguageModes: [.v5]
)
