# Follows the README's set-up, without make, on each system. `.ci/run` is the full suite, for Linux.
name: Systems

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  python:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install OpenCV's system libraries
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes libgl1 libglib2.0-0
      - name: Install
        run: python -m pip install --prefer-binary --no-cache-dir ".[train,camera]"
      - name: Check the starter, and run it
        run: |
          gestlet inspect starter
          gestlet run starter demo_app/gestlet_demo/sample.mp4 --json | tee events.jsonl
          test "$(wc -l < events.jsonl)" -eq 5
      - name: Render clips
        env:
          PYTHONPATH: tests
        run: python -c "import made, pathlib; made.video_folder(pathlib.Path('clips'), people=3, takes=2)"
      - name: Train, export and run
        run: |
          gestlet train clips -o swipes.gestlet --epochs 15
          gestlet export swipes.checkpoint -o swipes.gestlet --to executorch --precision float
          gestlet classify swipes.gestlet clips/left/p0_0.mp4 --json | grep '"label": "left"'
          gestlet run swipes.gestlet clips/left/p0_0.mp4 --backend executorch
      # On macOS, export and inspect both run the package on Apple's runtime. coremltools has no build for 3.14.
      - name: Check Core ML on Apple's runtime
        if: runner.os == 'macOS' && matrix.python == '3.11'
        run: |
          gestlet export swipes.checkpoint -o swipes.gestlet --to coreml --json | grep "run on Core ML"
          gestlet inspect starter --json | jq --exit-status '.formats.coreml.check_vectors == "passed"'
          gestlet run starter demo_app/gestlet_demo/sample.mp4 --backend coreml --json | tee coreml.jsonl
          diff <(jq .label events.jsonl) <(jq .label coreml.jsonl)

  swift:
    runs-on: macos-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - name: Build for macOS
        run: swift build && swift build --package-path sdk/ios
      - name: Build for iOS
        run: xcodebuild build -scheme Gestlet -destination "generic/platform=iOS"
