// swift-tools-version: 5.9
// For adding Gestlet by its git URL: Swift Package Manager looks only at the root. The package is sdk/ios.
import PackageDescription

let package = Package(
    name: "Gestlet",
    platforms: [.iOS(.v17), .macOS(.v14)],
    products: [.library(name: "Gestlet", targets: ["Gestlet", "GestletCore"])],
    targets: [
        .target(name: "GestletCore", path: "sdk/ios/Sources/GestletCore"),
        .target(name: "Gestlet", dependencies: ["GestletCore"], path: "sdk/ios/Sources/Gestlet"),
    ]
)
