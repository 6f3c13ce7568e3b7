# XcodeGen makes the Xcode project from this: run `xcodegen` in this folder.
name: GestletDemo
options:
  bundleIdPrefix: dev.gestlet
  deploymentTarget: { iOS: "17.0" }
  minimumXcodeGenVersion: "2.42.0"
  xcodeVersion: "16.0"
packages:
  Gestlet: { path: ../.. }  # it brings the starters
targets:
  GestletDemo:
    type: application
    platform: iOS
    sources:
      - Sources
    dependencies:
      - package: Gestlet
    settings:
      GENERATE_INFOPLIST_FILE: YES
      CURRENT_PROJECT_VERSION: "1"  # CFBundleVersion, without which the app does not install
      MARKETING_VERSION: "0.1.0"
      SWIFT_VERSION: "5.0"  # the language mode
      TARGETED_DEVICE_FAMILY: "1"
      INFOPLIST_KEY_NSCameraUsageDescription: Gestures are recognised on this phone; no picture leaves it.
      INFOPLIST_KEY_UILaunchScreen_Generation: YES
      INFOPLIST_KEY_UISupportedInterfaceOrientations: >-
        UIInterfaceOrientationPortrait UIInterfaceOrientationLandscapeLeft UIInterfaceOrientationLandscapeRight
schemes:
  GestletDemo:
    build: { targets: { GestletDemo: all } }
    run: { config: Release }  # unoptimised Swift would make the benchmark meaningless
