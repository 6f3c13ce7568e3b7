"""`benchmark --host` when ssh ends before it has read what it is sent."""

import errno
import io
from unittest.mock import Mock

import pytest

from gestlet import GestletError
from gestlet.bundle import Bundle
from gestlet_benchmarks.devices import ssh


def benchmark_with_pipe_error(monkeypatch, number):
    class ClosedPipe(io.BytesIO):
        def write(self, data):
            raise OSError(number, "cannot write")

    def refused_ssh(command, stdin, stdout, stderr):
        stderr.write(b"Connection refused")
        return Mock(stdin=ClosedPipe(), wait=lambda: 255)

    monkeypatch.setattr(ssh.shutil, "which", lambda name: name)
    monkeypatch.setattr(ssh.subprocess, "Popen", refused_ssh)
    ssh.benchmark_over_ssh(Bundle.open("starter"), "me@pi", seconds=1, sustain_s=0, video=None)


@pytest.mark.parametrize("number", [errno.EPIPE, errno.EINVAL], ids=["linux", "windows"])
def test_a_closed_pipe_gives_the_message_of_ssh(monkeypatch, number):
    with pytest.raises(GestletError, match=r"failed or was lost \(Connection refused\)"):
        benchmark_with_pipe_error(monkeypatch, number)


def test_any_other_error_is_not_hidden(monkeypatch):
    with pytest.raises(OSError, match="cannot write"):
        benchmark_with_pipe_error(monkeypatch, errno.ENOMEM)
