"""The cache has a bound, and large files take memory in proportion or are refused."""

import os
import subprocess
import sys
import time
import tracemalloc
import zipfile

import numpy as np
import pytest

from gestlet import InputError
from gestlet.clips import Clip
from gestlet.data.cache import cache_folder
from gestlet.data.dataset import list_dataset
from gestlet.data.hints import FileHints
from gestlet.data.items import Item
from gestlet.data.keypoint_files import read_keypoints
from gestlet.data.reading import ClipReader
from gestlet.inputs import KeypointInput
from gestlet.outputs.progress import Progress
from gestlet.skeletons import BODY, MEDIAPIPE_33
from gestlet_training.data.cache_limit import cache_in_use, trim_cache
from gestlet_training.data.data_set import load_data_set
from gestlet_training.settings import Settings
from stored.copies import STORED
from support import COMMAND, TINY, refusal, trained_weights

HEADER = "file,label,start_s,end_s\n"

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GESTLET_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GESTLET_CACHE_GB", "0")
    return cache_folder("clips")


def aged(path, hours):
    os.utime(path, (time.time() - 3600 * hours,) * 2)
    return path


def entry(path, hours):
    path.write_bytes(bytes(1000))
    return aged(path, hours)


def test_the_least_recently_used_entries_go_first_and_a_users_files_never(cache, monkeypatch):
    monkeypatch.setenv("GESTLET_CACHE_GB", "0.000002")
    clips = [entry(cache / f"{digit * 32}.bin", hours) for digit, hours in zip("abc", (1, 3, 2), strict=True)]
    entry(clips[1].with_suffix(".json"), 3)
    resume_file = entry(cache_folder("training") / f"{'d' * 32}.pt", 4)
    mine = entry(cache / "mine.bin", 9)
    trim_cache()
    assert set(cache.iterdir()) == {clips[0], clips[2], mine} and not resume_file.exists()


def test_what_a_running_training_reads_stays_until_it_ends(cache, few_clips):
    items = list_dataset(few_clips)
    load_data_set(items[:3], Settings(), Progress())
    for path in cache.iterdir():
        aged(path, 5)
    with cache_in_use():
        takes = load_data_set(items[:2], Settings(), Progress()).takes
        trim_cache()
        assert len(list(cache.glob("*.bin"))) == 2 and all(take.open().data.any() for take in takes)


def test_another_process_protects_its_entries_until_it_is_killed(cache):
    program = (
        "from gestlet_training.data.cache_limit import cache_in_use\nwith cache_in_use(): print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        used = entry(cache / f"{'a' * 32}.bin", 0)
        trim_cache()
        assert used.exists()
        other.kill()
    trim_cache()
    assert not used.exists()


def test_data_larger_than_the_limit_trains_and_leaves_the_cache_within_it(cache, few_clips, tmp_path, monkeypatch):
    monkeypatch.setenv("GESTLET_CACHE_GB", "0.0001")
    assert trained_weights(few_clips, tmp_path, model="hyperframe", epochs=1, **TINY)
    assert 0 < sum(path.stat().st_size for path in cache.glob("*.bin")) <= 100_000


def test_a_limit_that_is_no_number_is_refused(cache, few_clips, tmp_path, monkeypatch):
    monkeypatch.setenv("GESTLET_CACHE_GB", "ten")
    assert "GESTLET_CACHE_GB is 'ten'" in refusal("train", few_clips, "-o", tmp_path / "x.gestlet")


def peak_bytes(work):
    work()  # the first call also imports, which is not what is measured
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("layout", "joints"), [("mediapipe33", 33), ("kinect20", 20), ("body25", 25)])
def test_a_keypoint_file_takes_about_twice_its_size(tmp_path, layout, joints):
    path = tmp_path / "x.npy"
    np.save(path, np.ones((60_000, joints, 3), np.float32))
    item = Item(path=path, hints=FileHints(layout=layout, fps=30))
    reader = ClipReader(KeypointInput(skeleton=BODY, axes=3))
    assert peak_bytes(lambda: reader.read(item, trimmed=False)) < 2.7 * path.stat().st_size


def test_padded_arrays_are_held_once_and_gaps_in_their_mask_are_left_out(tmp_path):
    points = np.random.default_rng(0).random((100, 400, 25, 3), np.float32)
    mask = np.ones((100, 400), bool)
    mask[0, :9] = mask[0, 20:30] = False
    path = tmp_path / "x.npz"
    np.savez(path, points=points, mask=mask, labels=np.arange(100) % 2)
    assert peak_bytes(lambda: list_dataset(path)) < 1.3 * points.nbytes
    assert np.array_equal(list_dataset(path)[0].keypoints().points, points[0, mask[0]])


def test_a_million_empty_clips_or_joint_names_are_refused(tmp_path):
    many = 1_000_000
    path = tmp_path / "x.npz"
    np.savez(path, points=np.zeros((many, 0, 25, 3)), mask=np.zeros((many, 0)), labels=np.zeros(many, np.uint8))
    with pytest.raises(InputError, match="the limit is 200,000"):
        list_dataset(path)
    np.savez(path, points=np.zeros((1, 25, 3)), time_s=[0], joints=np.zeros(many, np.uint8), parents=[-1])
    with pytest.raises(InputError, match="need 1 to 1024 joints"):
        read_keypoints(path)


def test_the_movement_in_a_clip_with_a_gap_of_days_is_found_in_little_memory():
    clip = Clip(np.array([0, 0.1, 0.2, 200_000]), np.random.default_rng(0).random((4, 25, 3), np.float32))
    assert peak_bytes(clip.active_span) < 20e6


def refusal_under_700_mb(*arguments):
    command = ["prlimit", f"--data={700 << 20}", *COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


@linux_only
@pytest.mark.parametrize("dtype", [np.float32, np.int8])
def test_a_384_mb_keypoint_file_under_a_cap_is_an_error_that_names_it(tmp_path, dtype):
    count = (384 << 20) // (99 * np.dtype(dtype).itemsize)
    arrays = {"points": np.broadcast_to(dtype(0), (count, 33, 3)), "time_s": np.arange(count) / 30}
    with zipfile.ZipFile(tmp_path / "big.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, array in (arrays | {"joints": MEDIAPIPE_33.joints, "parents": MEDIAPIPE_33.parents}).items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array)
    message = refusal_under_700_mb("classify", STORED / "keypoints.gestlet", tmp_path / "big.npz")
    assert "big.npz" in message and ("not enough memory" in message or "longer than" in message)


@linux_only
@pytest.mark.parametrize(("row", "message"), [("a.npz,g,1,2\n", "over 500,000 rows"), (",", "over 100,000 characters")])
def test_a_31_mb_events_file_under_a_cap_is_refused_first(tmp_path, row, message):
    (tmp_path / "events.csv").write_text(HEADER + row * ((31 << 20) // len(row)))
    assert message in refusal_under_700_mb("train", tmp_path, "-o", tmp_path / "x.gestlet")


def test_an_events_file_takes_memory_for_its_rows_alone(tmp_path):
    (tmp_path / "a.npz").touch()
    rows = "".join(f"a.npz,g,{index},{index + 1}\n" for index in range(1000))
    (tmp_path / "events.csv").write_text(HEADER + rows + ",,,\n" * 20_000)
    assert peak_bytes(lambda: list_dataset(tmp_path)) < 1000 * 1000
