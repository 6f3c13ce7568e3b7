# XcodeGen makes the Xcode project from this: run `xcodegen` in this folder.
name: GestletDemo
options:
  bundleIdPrefix: dev.gestlet
  deploymentTarget: { iOS: "17.0" }
packages:
  Gestlet: { path: ../../sdk/ios }
targets:
  GestletDemo:
    type: application
    platform: iOS
    sources:
      - Sources
      - { path: ../../sdk/gestlet/starter.gestlet, type: folder, buildPhase: resources }
    dependencies:
      - package: Gestlet
    settings:
      GENERATE_INFOPLIST_FILE: YES
      SWIFT_VERSION: "5.9"
      TARGETED_DEVICE_FAMILY: "1"
      INFOPLIST_KEY_NSCameraUsageDescription: Gestures are recognised on this phone; no picture leaves it.
      INFOPLIST_KEY_UILaunchScreen_Generation: YES
      INFOPLIST_KEY_UISupportedInterfaceOrientations: UIInterfaceOrientationPortrait
schemes:
  GestletDemo:
    build: { targets: { GestletDemo: all } }
    run: { config: Release }  # unoptimised Swift would make the benchmark meaningless
