// swift-tools-version: 5.9
import PackageDescription

let package = Package(
    name: "Gestlet",
    platforms: [.iOS(.v17), .macOS(.v14)],
    products: [.library(name: "Gestlet", targets: ["Gestlet", "GestletCore"])],
    targets: [
        .target(name: "GestletCore"),
        .target(name: "Gestlet", dependencies: ["GestletCore"]),
    ]
)
