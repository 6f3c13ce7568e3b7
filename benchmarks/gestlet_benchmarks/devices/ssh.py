"""A Raspberry Pi, through the system's `ssh`, with the user's own keys, settings and host checks."""

import errno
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
from gestlet.tracking.graphs import SHIPPED_HANDS

_AGENT = Path(__file__).with_name("ssh_agent.py")
_HEARTBEAT_S = 2  # well within the silence after which the agent gives up
_SSH_FAILED = 255  # ssh's own exit code; any other is the agent's
_ERROR_CHARACTERS = 600  # the cause stands at the end of the output
_SSH_OPTIONS = (
    "-T",  # no terminal, which would change the archive's bytes
    "-oConnectTimeout=20",
    # A dead connection is noticed within 15 s.
    "-oServerAliveInterval=5",
    "-oServerAliveCountMax=3",
)
# Writing to a process that has ended gives the first, or on Windows, the second.
_CLOSED_PIPE_ERRORS = (errno.EPIPE, errno.EINVAL)


def benchmark_over_ssh(
    bundle: Bundle,
    host: str,
    *,
    seconds: float,
    sustain_s: float,
    video: Path | None,
) -> dict[str, Any]:
    """Names and paths travel in an archive on standard input, so the remote shell sees none."""
    if host.startswith("-") or any(character.isspace() for character in host):
        raise InputError(f"--host must look like user@pi, got {host!r}.")
    if not shutil.which("ssh"):
        raise GestletError("--host needs the `ssh` program. Install OpenSSH's client.")

    process = _run_agent(host, _archive(bundle, seconds, sustain_s, video))
    lines = process.stdout.splitlines()
    detail = process.stderr.decode(errors="replace").strip()[-_ERROR_CHARACTERS:]
    was_killed = process.returncode < 0
    if was_killed or process.returncode == _SSH_FAILED:
        raise GestletError(
            f"The connection to {host} failed or was lost ({detail or 'ssh ended'}). "
            f"Check that `{shlex.join(['ssh', host])}` works. "
            "Anything started there stops by itself within a minute.",
        )
    if process.returncode or not lines:
        raise GestletError(f"The benchmark failed on {host}: {detail}")
    # A login script may have printed something before the result.
    result: dict[str, Any] = json.loads(lines[-1])
    return result


def _run_agent(host: str, archive: bytes) -> subprocess.CompletedProcess[bytes]:
    remote_command = shlex.join(["python3", "-c", _AGENT.read_text(encoding="utf-8")])
    command = ["ssh", *_SSH_OPTIONS, "--", host, remote_command]
    # Files and not pipes, which would fill up while this process only writes.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=stdout, stderr=stderr)
        try:
            _send_until_done(process, archive)
        except OSError as error:
            if error.errno not in _CLOSED_PIPE_ERRORS:
                raise
        exit_code = process.wait()
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(command, exit_code, stdout.read(), stderr.read())


def _send_until_done(process: subprocess.Popen[bytes], archive: bytes) -> None:
    """Send the archive, and then a heartbeat.

    The agent stops when the pipe closes, as on Ctrl-C, or falls silent, as when the connection dies.
    """
    assert process.stdin
    with process.stdin as pipe:
        pipe.write(b"%d\n" % len(archive))
        pipe.write(archive)
        while process.poll() is None:
            pipe.write(b".")
            pipe.flush()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_HEARTBEAT_S)


def _requirements() -> list[str]:
    """The base package's, which are those without a marker."""
    return [requirement for requirement in metadata.requires("gestlet") or [] if ";" not in requirement]


def _archive(bundle: Bundle, seconds: float, sustain_s: float, video: Path | None) -> bytes:
    """All that the agent needs: this Gestlet's code, the bundle, the video, and what to do."""
    request = {"bundle": "bundle", "seconds": seconds, "sustain_s": sustain_s, "video": None}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for package in (gestlet, gestlet_benchmarks):
            root = Path(package.__path__[0])
            for path in root.rglob("*.py"):
                archive.write(path, path.relative_to(root.parent).as_posix())
        if bundle.manifest.description.input.tracking:  # an older bundle has no graphs of its own
            for path in (SHIPPED_HANDS / "onnx").iterdir():
                archive.write(path, path.relative_to(Path(gestlet.__path__[0]).parent).as_posix())
        for name in (MANIFEST, *bundle.manifest.files):
            archive.write(bundle.path / name, f"bundle/{name}")
        if video:
            video_name = f"video/{video.name}"
            archive.write(video, video_name)
            request["video"] = video_name
        job = {"request": request, "requirements": _requirements()}
        archive.writestr("job.json", json.dumps(job))
    return buffer.getvalue()
