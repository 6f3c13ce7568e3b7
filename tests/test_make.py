"""`make` finds a Python that Gestlet supports, and never keeps an environment that it cannot use."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from support import ROOT

# Answers as Python 3.9 would to `python -c CODE`, and fails at anything else.
OLD_PYTHON = f"""#!/bin/sh
[ "$1" = -c ] && exec "{sys.executable}" -c "import sys; sys.version_info = (3, 9, 18); $2"
"""

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


def write_old_python(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(OLD_PYTHON)
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path):
    """A checkout on a machine whose only Python is too old. Its `path` folder is the whole PATH."""
    for name in ("Makefile", "pyproject.toml", "requirements.lock"):
        shutil.copy(ROOT / name, tmp_path)
    write_old_python(tmp_path / "path/python3")
    return tmp_path


def make(checkout, *arguments):
    command = [shutil.which("make"), *arguments]
    environment = {"PATH": str(checkout / "path")}
    return subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True, check=False)


def add_good_python(checkout):
    (checkout / "path/python3.12").symlink_to(os.path.realpath(sys.executable))


def has_pip(checkout):
    return subprocess.run([checkout / ".venv/bin/python", "-m", "pip", "--version"], check=False).returncode == 0


@pytest.mark.parametrize("arguments", [[], ["PYTHON=python3"]])
def test_an_old_python_is_refused_by_naming_the_need(checkout, arguments):
    done = make(checkout, "demo", *arguments)
    assert done.returncode != 0 and "Gestlet needs Python 3.11 to 3.14" in done.stderr
    assert not (checkout / ".venv").exists()


def test_an_old_environment_is_made_anew_with_a_supported_python_and_then_kept(checkout):
    add_good_python(checkout)
    write_old_python(checkout / ".venv/bin/python")
    (checkout / ".venv/pyvenv.cfg").touch()
    (checkout / ".venv/.light").touch()
    assert "Making a new .venv with python3.12" in make(checkout, ".venv/pyvenv.cfg").stdout
    assert has_pip(checkout) and not (checkout / ".venv/.light").exists()

    (checkout / ".venv/.light").touch()
    done = make(checkout, ".venv/.light")
    assert done.returncode == 0 and "pip" not in done.stdout and "Making" not in done.stdout


def test_an_environment_without_pip_is_made_anew(checkout):
    """Debian leaves one behind when python3-venv is not installed."""
    add_good_python(checkout)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", checkout / ".venv"], check=True)
    assert make(checkout, ".venv/pyvenv.cfg").returncode == 0
    assert has_pip(checkout)


def test_every_file_states_the_same_pythons():
    allowed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    oldest, beyond = map(int, re.fullmatch(r">=3\.(\d+),<3\.(\d+)", allowed).groups())
    newest = beyond - 1
    makefile = (ROOT / "Makefile").read_text()
    assert f"OLDEST_PYTHON := 3.{oldest}\nNEWEST_PYTHON := 3.{newest}\n" in makefile
    assert f"(3, {oldest}) <= sys.version_info < (3, {beyond})" in makefile
    for page in ("README.md", "docs/installing.md"):
        assert f"Python 3.{oldest} to 3.{newest}" in (ROOT / page).read_text(encoding="utf-8")


def test_the_lock_satisfies_every_requirement_and_names_no_address():
    lock = (ROOT / "requirements.lock").read_text()
    pins = re.findall(r"^([\w.-]+)==(\S+)", lock, re.MULTILINE)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for needed in map(Requirement, group):
            is_pinned = any(name == needed.name and version in needed.specifier for name, version in pins)
            assert is_pinned or needed.name == "gestlet", f"{needed} is not in the lock. Run `make lock UPGRADE=`."
    assert "://" not in lock
