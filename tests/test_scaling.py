"""Several processes, and little memory."""

import os
import shlex
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from gestlet import InputError
from gestlet_training.fit import loop, memory
from support import TINY, offline, trained_weights


@pytest.mark.slow
def test_two_processes_on_loopback_learn_what_one_learns_in_two_passes(keypoint_data, tmp_path):
    # What a launcher sets for each process. Export has its own tests, and would take most of the time.
    program = "import gestlet_training.train as t; t.export_bundle = lambda *_, **__: []; import gestlet.__main__"
    command = [sys.executable, "-c", program, "train", keypoint_data, "-o", tmp_path / "two.gestlet", "--epochs", 5]
    each = [f"RANK={rank} LOCAL_RANK={rank} {shlex.join(map(str, command))}" for rank in (0, 1)]
    meeting = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "29500", "GLOO_SOCKET_IFNAME": "lo"}
    done = subprocess.run(
        offline(["sh", "-ec", f"ip link set lo up; {each[1]} & {each[0]}; wait $!"]),
        env=os.environ | meeting | {"OMP_NUM_THREADS": str(torch.get_num_threads())},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0 and done.stderr.count("Wrote ") == 1, done.stderr
    two = load_file(tmp_path / "two.checkpoint/weights.safetensors")
    one, whole = (trained_weights(keypoint_data, tmp_path, epochs=5, accumulation=passes) for passes in (2, 1))
    learned = [name for name in one if name.endswith(("weight", "bias"))]
    near, far = (torch.cat([(two[name] - other[name]).flatten() for name in learned]).norm() for other in (one, whole))
    assert near < 0.03 * far  # the order of sums differs, and so does their rounding


def test_the_probe_splits_an_update_that_does_not_fit_and_refuses_what_never_would(
    keypoint_data, tmp_path, monkeypatch
):
    probed = []
    real_probe = memory.probe

    def recording_probe(*arguments):
        probed.append(real_probe(*arguments))
        return probed[-1]

    monkeypatch.setattr(memory, "probe", recording_probe)
    monkeypatch.setattr(memory, "capacity", lambda _: probed[-1].total_bytes(9) / 0.7)
    squeezed = trained_weights(keypoint_data, tmp_path, epochs=1)
    in_two = trained_weights(keypoint_data, tmp_path, epochs=1, accumulation=2)
    assert 1e5 < probed[0].bytes_per_pair < 1e7 and all(torch.equal(squeezed[name], in_two[name]) for name in in_two)
    monkeypatch.setattr(memory, "capacity", lambda _: 1000)
    with pytest.raises(InputError, match="smaller size or backbone"):
        trained_weights(keypoint_data, tmp_path, epochs=1)


def test_workers_draw_the_batches_that_the_loop_itself_would(few_clips, tmp_path, monkeypatch):
    settings = {"model": "hyperframe", "epochs": 4, "batch": 4, "accumulation": 2} | TINY
    alone = trained_weights(few_clips, tmp_path, **settings)
    monkeypatch.setattr(loop, "worker_count", lambda _: 2)
    with_workers = trained_weights(few_clips, tmp_path, **settings)
    assert all(torch.equal(with_workers[name], alone[name]) for name in alone)
