"""A Raspberry Pi, through the system's `ssh`, with the user's own keys, configuration and host checks."""

import io
import json
import shlex
import shutil
import subprocess
import tempfile
import zipfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import gestlet
import gestlet_benchmarks
from gestlet.bundle import MANIFEST, Bundle
from gestlet.errors import GestletError, InputError

_AGENT = Path(__file__).with_name("ssh_agent.py")
_BEAT_S = 2
_SSH_FAILED = 255


def benchmark_over_ssh(
    bundle: Bundle, host: str, *, seconds: float, sustain_s: float, video: Path | None
) -> dict[str, Any]:
    """Names and paths travel in an archive on standard input, so the remote shell sees none of them."""
    if host.startswith("-") or any(character.isspace() for character in host):
        raise InputError(f"--host must look like user@pi, got {host!r}.")
    if not shutil.which("ssh"):
        raise GestletError("--host needs the `ssh` program. Install OpenSSH's client.")
    archive = _archive(bundle, {"seconds": seconds, "sustain_s": sustain_s}, video)
    options = ["-T", "-o", "ServerAliveInterval=5", "-o", "ServerAliveCountMax=3", "-o", "ConnectTimeout=20"]
    command = ["ssh", *options, "--", host, shlex.join(["python3", "-c", _AGENT.read_text(encoding="utf-8")])]
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=out, stderr=errors)
        assert process.stdin
        with suppress(BrokenPipeError), process.stdin as pipe:  # closing it, on Ctrl-C too, stops the agent
            pipe.write(b"%d\n" % len(archive) + archive)
            while process.poll() is None:
                pipe.write(b".")  # so does silence, if the connection dies unannounced
                pipe.flush()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_BEAT_S)
        process.wait()
        out.seek(0)
        errors.seek(0)
        lines, detail = out.read().splitlines(), errors.read().decode(errors="replace").strip()[-600:]
    if process.returncode == _SSH_FAILED or process.returncode < 0:
        raise GestletError(
            f"The connection to {host} failed or was lost ({detail or 'ssh ended'}). Check that "
            f"`{shlex.join(['ssh', host])}` works. Anything started there stops by itself within a minute."
        )
    if process.returncode or not lines:
        raise GestletError(f"The benchmark failed on {host}: {detail}")
    result: dict[str, Any] = json.loads(lines[-1])  # a login script may have printed something before it
    return result


def _requirements(tracker: bool) -> list[str]:
    """The base package's, and those of [keypoints] if a tracker is to be timed."""
    parts = [requirement.partition(";") for requirement in metadata.requires("gestlet") or []]
    wanted_markers = {""}
    if tracker:
        wanted_markers.add("extra == 'keypoints'")  # and nothing more, which leaves out a bound meant for macOS
    return [name.strip() for name, _, marker in parts if marker.strip() in wanted_markers]


def _archive(bundle: Bundle, request: dict[str, object], video: Path | None) -> bytes:
    spec, buffer = bundle.manifest.description.input, io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for package in (gestlet, gestlet_benchmarks):
            root = Path(package.__path__[0])
            for path in root.rglob("*.py"):
                archive.write(path, path.relative_to(root.parent).as_posix())
        for name in (MANIFEST, *bundle.manifest.files):
            archive.write(bundle.path / name, f"bundle/{name}")
        if video:
            archive.write(video, f"video/{video.name}")
        request = request | {"bundle": "bundle", "video": video and f"video/{video.name}"}
        tracker = bool(video and spec.tracking)
        archive.writestr("job.json", json.dumps({"request": request, "requirements": _requirements(tracker)}))
    return buffer.getvalue()
