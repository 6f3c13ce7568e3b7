"""These tests need the tools of setup.sh; `make test-devices` installs them and runs this folder."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from gestlet.bundle import beside
from gestlet_export.bundling import export_bundle
from gestlet_training.checkpoint import Checkpoint


@pytest.fixture(scope="session")
def tools():
    if "GESTLET_DEVICE_TOOLS" not in os.environ:
        pytest.skip("run `make test-devices`")
    return Path(os.environ["GESTLET_DEVICE_TOOLS"])


@pytest.fixture(scope="session")
def hosts(tools, tmp_path_factory):
    """The command that builds and runs the hosts."""
    return [str(Path(__file__).with_name("hosts.sh")), str(tools), str(tmp_path_factory.mktemp("build"))]


def driver(hosts, language):
    subprocess.run([*hosts, f"build-{language}"], check=True)
    return lambda *arguments, **options: json.loads(
        subprocess.check_output([*hosts, language, *map(str, arguments)], **options)
    )


@pytest.fixture(scope="session")
def kotlin(hosts):
    return driver(hosts, "kotlin")


@pytest.fixture(scope="session")
def swift(hosts):
    return driver(hosts, "swift")


@pytest.fixture(scope="session")
def int8_keypoint_bundle(keypoint_bundle):
    path = keypoint_bundle.with_name("int8.gestlet")
    export_bundle(Checkpoint.load(beside(keypoint_bundle, "checkpoint")).job(), path, precision="int8")
    return path
