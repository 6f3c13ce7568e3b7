"""`benchmark --host` and `--device android` against a real sshd and adbd, in a network with loopback alone."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gestlet.bundle import STARTER
from support import COMMAND, refusal


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.2)


@contextlib.contextmanager
def daemon(command):
    with subprocess.Popen(list(map(str, command)), start_new_session=True) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture(scope="module")
def inside():
    """The prefix that runs a command in the private network."""
    with daemon(["unshare", "-n", "sh", "-c", "ip link set lo up && exec sleep infinity"]) as holder:
        wait_for(lambda: Path(f"/proc/{holder.pid}/comm").read_text() == "sleep\n")
        yield ["nsenter", "-n", "-t", str(holder.pid)]


def listening(inside, port):
    return f":{port} " in subprocess.check_output([*inside, "ss", "-ltn"], text=True)


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def running(pattern):
    return subprocess.run(["pgrep", "-f", pattern], capture_output=True, check=False).stdout.split()


@pytest.fixture
def awkward_bundle(tmp_path):
    """A name that a remote shell would run, were it not kept from it."""
    return shutil.copytree(STARTER, tmp_path / "it's $(touch owned); a.gestlet")


@pytest.fixture(scope="module")
def pi(tools, inside, tmp_path_factory):
    """An sshd with throwaway keys, whose python3 is an emulated Pi 4's. Yields a command prefix, and its home."""
    home = tmp_path_factory.mktemp("pi")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / key], check=True)
    # This QEMU garbles the arguments of a program that is found by name, such as the `uname` that pip runs.
    # So the emulated Python finds none, which pip and Gestlet both allow for.
    (home / "no-programs").mkdir()
    qemu = (
        f"QEMU_EXECVE={tools}/conda/bin/qemu-execve-aarch64 QEMU_CPU=cortex-a72 "
        f"PATH={home}/no-programs QEMU_LD_PREFIX={tools}/arm"
    )
    script(
        home / "bin/python3",
        f'exec env {qemu} {tools}/conda/bin/qemu-execve-aarch64 {tools}/arm/usr/bin/python3.11 "$@"',
    )
    (home / "tmp").mkdir()
    variables = (
        f"PATH={home}/bin:/usr/bin XDG_CACHE_HOME={home}/cache TMPDIR={home}/tmp PIP_NO_INDEX=1 "
        f"PIP_FIND_LINKS={tools}/wheels"
    )
    script(home / "login", f'cd {home} && exec env -i {variables} sh -c "$SSH_ORIGINAL_COMMAND"')
    (home / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:2222\nHostKey {home}/host\nAuthorizedKeysFile {home}/user.pub\nStrictModes no\n"
        f"PasswordAuthentication no\nUsePAM yes\nPidFile none\nForceCommand {home}/login\n"
    )
    (home / "known_hosts").write_text(f"[127.0.0.1]:2222 {(home / 'host.pub').read_text()}")
    (home / "config").write_text(
        "Host stranger\n UserKnownHostsFile /dev/null\nHost *\n HostName 127.0.0.1\n Port "
        f"2222\n IdentityFile {home}/user\n"
        f" UserKnownHostsFile {home}/known_hosts\n BatchMode yes\n"
    )
    script(home / "client/ssh", f'exec /usr/bin/ssh -F {home}/config "$@"')  # as the user's own configuration
    Path("/run/sshd").mkdir(exist_ok=True)
    with daemon([*inside, tools / "x86/usr/sbin/sshd", "-D", "-f", home / "sshd_config"]):
        wait_for(lambda: listening(inside, 2222))
        yield [*inside, "env", f"PATH={home}/client:{os.environ['PATH']}", *COMMAND, "benchmark"], home


def test_a_pi_is_measured_over_ssh(pi, awkward_bundle):
    command, home = pi
    arguments = [awkward_bundle, "--device", "pi", "--host", "root@pi", "--seconds", "1", "--sustain", "0.2", "--json"]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    assert (
        result["architecture"] == "aarch64"
        and result["formats"]["onnx"]["checks_passed"]
        and "coreml" in result["skipped"]
    )
    assert "is not a Raspberry Pi" in done.stderr
    assert not (home / "owned").exists() and not list((home / "tmp").iterdir())


def test_an_unknown_host_key_is_not_accepted(pi):
    done = subprocess.run(
        [*pi[0], "--device", "pi", "--host", "root@stranger"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 2 and "Host key verification failed" in done.stderr


def test_a_host_cannot_pose_as_an_option():
    assert "must look like user@pi" in refusal("benchmark", "--device", "pi", "--host=-oProxyCommand=true")


def test_a_lost_ssh_connection_is_named_and_leaves_nothing_running(pi):
    command, home = pi
    measuring = r"python -m gestlet_benchmarks\.benchmark \{"
    with subprocess.Popen(
        [*command, "--device", "pi", "--host", "root@pi", "--sustain", "600"], stderr=subprocess.PIPE, text=True
    ) as client:
        wait_for(lambda: running(measuring), 400)
        os.kill(int(running(f"^/usr/bin/ssh -F {home}/config")[0]), signal.SIGKILL)
        assert "failed or was lost" in client.stderr.read() and client.wait() == 2
    wait_for(lambda: not running(measuring) and not list((home / "tmp").iterdir()))


@pytest.fixture
def phone(tools, inside, kotlin, tmp_path):
    """Debian's adbd in a chroot. Android's `pm` and `am` are scripts; `am` answers with the Kotlin benchmark's JSON."""
    data, root = tmp_path / "data", tools / "trixie"
    (data / "local/tmp").mkdir(parents=True)
    (root / "data").mkdir(exist_ok=True)
    (data / "answer").write_text(json.dumps(kotlin("benchmark", STARTER, 1, 0)))
    script(data / "bin/pm", "test -e /data/uninstalled || echo package:/data/app/base.apk")
    script(
        data / "bin/am",
        'test "$1" = force-stop && exec pkill -f "^sleep 4321"\ncp -r "$5" /data/received\ntest -e '
        "/data/slow && exec sleep 4321\n"
        'echo "INSTRUMENTATION_RESULT: gestlet=$(cat /data/answer)"; echo INSTRUMENTATION_CODE: -1',
    )
    mounts = " && ".join(
        shlex.join(["mount", "--rbind", str(source), f"{root}/{name}"])
        for source, name in ((data, "data"), ("/dev", "dev"), ("/proc", "proc"))
    )
    start = (
        f"{mounts} && exec chroot {shlex.quote(str(root))} env PATH=/data/bin:/usr/bin "
        "/usr/lib/android-sdk/platform-tools/adbd"
    )
    adb = [*inside, "env", f"HOME={tmp_path}", "ADB_MDNS=0"]
    confined = [*inside, "unshare", "-m", sys.executable, Path(__file__).with_name("without_vsock.py")]
    with daemon([*confined, "env", "--default-signal", "sh", "-c", start]):  # under nohup, it would ignore hang-ups
        wait_for(lambda: listening(inside, 5555))
        assert (
            ":5555" not in subprocess.run(["ss", "-l", "--vsock"], capture_output=True, text=True, check=False).stdout
        )
        try:
            subprocess.run([*adb, "adb", "connect", "127.0.0.1:5555"], check=True)
            subprocess.run([*adb, "adb", "-s", "127.0.0.1:5555", "wait-for-device"], check=True, timeout=60)
            yield adb, [*adb, *COMMAND, "benchmark", "--device", "android", "--host", "127.0.0.1:5555"], data
        finally:
            subprocess.run([*adb, "adb", "kill-server"], check=False)


def test_android_is_measured_over_adb(phone, awkward_bundle):
    _, command, data = phone
    result = json.loads(subprocess.check_output([*command, awkward_bundle, "--json"]))
    assert result["device"] == "android" and result["formats"]["onnx"]["checks_passed"]
    assert (data / "received/model.onnx").read_bytes() == (STARTER / "model.onnx").read_bytes()
    assert not list((data / "local/tmp").iterdir())
    (data / "uninstalled").touch()
    assert "installRelease" in subprocess.run(command, capture_output=True, text=True, check=False).stderr


def test_a_lost_adb_connection_is_named_and_leaves_nothing_running(phone):
    adb, command, data = phone
    (data / "slow").touch()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as client:
        wait_for(lambda: running("^sleep 4321"))
        subprocess.run([*adb, "adb", "disconnect"], check=True)
        assert "lost it" in client.stderr.read() and client.wait() == 2
    wait_for(lambda: not running("^sleep 4321") and not list((data / "local/tmp").iterdir()), 20)
