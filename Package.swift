// swift-tools-version: 6.0
// For adding Gestlet by its git URL: Swift Package Manager looks only at the root. The package is sdk/ios.
import PackageDescription

// The models stay in the Python package, so that git holds each once. The path is from a target's folder.
// Resources outside a target need tools version 6.0, which prints "Found unhandled resource" and copies them.
let models = "../../../gestlet"

let package = Package(
    name: "Gestlet",
    platforms: [.iOS(.v17), .macOS(.v14)],
    products: [.library(name: "Gestlet", targets: ["Gestlet", "GestletCore"])],
    targets: [
        .target(name: "GestletCore", path: "sdk/ios/Sources/GestletCore"),
        .target(
            name: "GestletMatcherGraphs",
            path: "sdk/ios/Sources/GestletMatcherGraphs",
            resources: [.copy("\(models)/teaching/matcher_graphs/coreml")]),
        .target(
            name: "Gestlet",
            dependencies: ["GestletCore", "GestletMatcherGraphs"],
            path: "sdk/ios/Sources/Gestlet",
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
