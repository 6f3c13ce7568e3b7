"""What can be checked of the Android and iOS builds without a phone."""

import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

from gestlet import Recognizer
from gestlet.bundle import STARTER
from performer import example
from support import ROOT

HAND_STARTER = STARTER.with_name("starter-hands.gestlet")


@pytest.fixture(scope="module")
def build(hosts, kotlin):
    return Path(hosts[2])


def test_the_published_jar_holds_the_starters_and_asks_for_a_runtime_without_telemetry(build):
    published = build / "maven/dev/gestlet/gestlet/0.1.0"
    names = zipfile.ZipFile(published / "gestlet-0.1.0.jar").namelist()
    assert {f"dev/gestlet/shipped/{name}.gestlet/model.onnx" for name in ("starter", "starter-hands")} <= set(names)
    needs = re.findall(
        r"<artifactId>(.*?)</artifactId>\s*<version>(.*?)<", (published / "gestlet-0.1.0.pom").read_text()
    )
    assert ("onnxruntime-android", "1.28.0") in needs and not any("android-all" in name for name, _ in needs)


def test_onnx_runtimes_android_libraries_suit_16_kb_pages(build):
    libraries = [*build.glob("kotlin/aar/jni/arm64-v8a/*.so"), *build.glob("kotlin/aar/jni/x86_64/*.so")]
    assert len(libraries) == 4
    for library in libraries:
        segments = subprocess.check_output(["readelf", "--program-headers", "--wide", library], text=True)
        assert min(int(line.split()[-1], 16) for line in segments.splitlines() if " LOAD " in line) >= 16384


def test_the_pinned_onnx_runtime_has_none_of_the_telemetry_of_later_ones(build):
    collector = b"events.data.microsoft.com"
    assert "android.permission.INTERNET" in (build / "kotlin/aar/AndroidManifest.xml").read_text()
    assert collector in (build / "kotlin/aar/jni/arm64-v8a/libonnxruntime.so").read_bytes()
    pinned = zipfile.ZipFile(build / "kotlin/jars/onnxruntime-1.28.0.jar")
    libraries = [name for name in pinned.namelist() if name.endswith(".so")]
    assert libraries and not any(collector in pinned.read(name) for name in libraries)
    assert not any("TelemetryInitializer" in name for name in pinned.namelist())


def test_kotlin_allocates_nothing_per_frame(kotlin, keypoint_bundle, tmp_path):
    recognizer = Recognizer.load("starter-hands")
    recognizer.teach("shaka", example(tmp_path, "shaka", [("shaka", 1)]))
    recognizer.save(tmp_path / "taught.json")
    # The JVM's compiler could hide what Android's would not.
    interpreted = os.environ | {"JAVA_OPTIONS": "-Xint"}
    for arguments in ([STARTER], [keypoint_bundle], [HAND_STARTER, tmp_path / "taught.json"]):
        assert kotlin("allocation", *arguments, env=interpreted) < 800, arguments


def test_the_demo_app_builds_into_a_signed_apk_without_the_internet_permission(hosts, build):
    subprocess.run([*hosts, "build-apk"], check=True)
    subprocess.run(["apksigner", "verify", build / "apk/demo.apk"], check=True)
    badging = subprocess.check_output(["aapt", "dump", "badging", build / "apk/demo.apk"], text=True)
    assert re.findall(r"uses-permission: name='(.*?)'", badging) == ["android.permission.CAMERA"]
    assert "dev.gestlet.demo.LiveActivity" in badging


def test_code_for_apples_libraries_at_least_parses(hosts):
    swift_files = [*ROOT.glob("sdk/ios/**/*.swift"), *ROOT.glob("demo_app/ios/**/*.swift")]
    subprocess.run([*hosts, "parse-swift", *swift_files], check=True)
