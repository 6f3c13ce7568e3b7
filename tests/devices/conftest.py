"""These tests need the tools of setup.sh; `make test-devices` installs them and runs this folder."""

import fcntl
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
    """The command that builds and runs the hosts. Parallel workers share its folder."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    build = os.environ.get("GESTLET_HOST_BUILD", shared / "hosts")
    return [str(Path(__file__).with_name("hosts.sh")), str(tools), str(build)]


def driver(hosts, language):
    """Builds the host, unless GESTLET_HOST_BUILD names a folder in which hosts.sh has done so."""
    if "GESTLET_HOST_BUILD" not in os.environ:
        build = Path(hosts[2])
        build.mkdir(exist_ok=True)
        with (build / f"{language}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (build / f"{language}.built").exists():
                subprocess.run([*hosts, f"build-{language}"], check=True)
                (build / f"{language}.built").touch()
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
def web(hosts):
    return driver(hosts, "web")


@pytest.fixture(params=["kotlin", "swift", "web"])
def host(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def int8_keypoint_bundle(keypoint_bundle):
    path = keypoint_bundle.with_name("int8.gestlet")
    export_bundle(Checkpoint.load(beside(keypoint_bundle, "checkpoint")).job(), path, precision="int8")
    return path
