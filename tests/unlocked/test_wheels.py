"""Nothing is compiled on a user's machine: the releases that an installer picks today have wheels for it."""

import os
import subprocess
import sys

import pytest

from support import ROOT

# Each system's platform, as uv names it, and its Python.
SYSTEMS = {
    "macOS 14, Python 3.11": ("aarch64-apple-darwin", "3.11"),
    "macOS 14, Python 3.14": ("aarch64-apple-darwin", "3.14"),
    "Windows, Python 3.11": ("x86_64-pc-windows-msvc", "3.11"),
    "Windows, Python 3.14": ("x86_64-pc-windows-msvc", "3.14"),
    "Pi OS Bookworm": ("aarch64-manylinux_2_36", "3.11"),
    "Pi OS Trixie": ("aarch64-manylinux_2_40", "3.13"),  # it has glibc 2.41, and uv knows none beyond 2.40
}

# ExecuTorch needs it. It has no wheel, but is pure Python, so it installs without a compiler.
PURE_PYTHON = "antlr4-python3-runtime"


def resolve(system, *arguments, requirements=None):
    platform, python = SYSTEMS[system]
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--no-header", "--no-annotate"]
    done = subprocess.run(
        [*command, "--python-platform", platform, "--python-version", python, *arguments],
        input=requirements,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"},
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("lock", [[], ["--constraints", "requirements.lock"]], ids=["newest", "locked"])
@pytest.mark.parametrize("system", SYSTEMS)
def test_every_extra_resolves_to_wheels(system, lock):
    # Like pip, this first step takes the newest release, even if it has only a source package for the system.
    picked = resolve(system, "pyproject.toml", "--all-extras", *lock)
    assert all(f"\n{name}==" in picked for name in ("opencv-python", "torch", "mediapipe"))
    wheels_only = ["--only-binary", ":all:", "--no-binary", PURE_PYTHON]
    assert resolve(system, "-", "--no-deps", *wheels_only, requirements=picked) == picked
