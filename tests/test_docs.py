"""Runs the snippets of the README and the manual, and follows their links."""

import contextlib
import functools
import importlib.util
import io
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import textwrap
import tomllib
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
import typer

from gestlet import Frame, Recognizer, frames
from gestlet.bundle import STARTER
from gestlet.cli.main import build_app
from gestlet.data.events_csv import read_events
from gestlet.pixels import FrameFormat
from gestlet.skeletons import HAND
from gestlet_demo.commands import SAMPLE
from gestlet_training.augment.settings import Augmentation
from gestlet_training.settings import from_values
from gestlet_training.settings_file import read_assignment, read_settings
from support import ROOT, gestlet

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs" / "tutorial.md"
SAMPLE_GESTURES = ["left", "right", "up", "down", "circle"]

FENCE = re.compile(r"^(?P<indent> *)```(?P<language>\w*)\n(?P<code>.*?)^(?P=indent)```$", re.MULTILINE | re.DOTALL)
# A `gestlet` command, perhaps behind a path or a launcher, and without the comment after it.
COMMAND_LINE = re.compile(r"^(?:\S*/|.* -m )?gestlet (?P<arguments>[^#\n]*)", re.MULTILINE)
LINK = re.compile(r"\]\(([^)\s]+)\)")
# A score, a time or a size may differ in its last digits on another processor.
DECIMAL = re.compile(r"-?\d+\.\d+")


@dataclass(frozen=True, kw_only=True)
class Block:
    page: Path
    line: int
    language: str
    code: str
    output: str | None
    """The `text` block that directly follows, if there is one."""

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    for fence in FENCE.finditer(text):
        following = FENCE.match(text, fence.end() + len("\n\n"))
        shows_output = following is not None and following["language"] == "text"
        yield Block(
            page=page,
            line=text.count("\n", 0, fence.start()) + 1,
            language=fence["language"],
            code=textwrap.dedent(fence["code"]),
            output=following["code"] if shows_output else None,
        )


BLOCKS = [block for page in PAGES for block in blocks_of(page)]


def blocks_in(*languages):
    return [block for block in BLOCKS if block.language in languages]


def commands_of(block):
    return [shlex.split(line["arguments"]) for line in COMMAND_LINE.finditer(block.code)]


def words_of(output):
    """The output without its decimals and its spacing."""
    return DECIMAL.sub("#", output).split()


def prose_of(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors_of(page):
    """The anchors that GitHub gives to a page's headings, and those written out."""
    prose = prose_of(page)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    slugs = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
    return slugs | set(re.findall(r'<a id="(.*?)">', prose))


def run_python(block, **given):
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed):
        exec(compile(block.code, str(block), "exec"), {"__name__": "__main__", **given})
    return printed.getvalue()


@functools.cache
def command_group():
    return typer.main.get_command(build_app(""))


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """The working folder, with stand-ins for the files that the manual assumes."""
    shutil.copytree(STARTER, tmp_path / "my.gestlet")
    shutil.copytree(ROOT / "tests/stored/hands.gestlet", tmp_path / "hands.gestlet")
    for name in ("try-me.mp4", "idle.mp4", "demo_app/gestlet_demo/sample.mp4"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(SAMPLE, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="module")
def sample_frames():
    return [(frame.pixels, frame.time_s) for frame in frames(SAMPLE)]


@pytest.fixture
def camera(monkeypatch, sample_frames):
    """Every camera shows the demo's clip, and then ends."""

    def stand_in_frames(source, *, gray=False, **options):
        frames(source, gray=gray, **options)  # checks the arguments; it opens nothing until it is read
        if source not in (0, "picamera"):
            return frames(source, **options)
        if gray:
            grey = FrameFormat(pixel_format="gray")
            return (Frame(time_s, rgb[..., 0].copy, grey) for rgb, time_s in sample_frames)
        return (Frame(time_s, rgb.copy) for rgb, time_s in sample_frames)

    capture = mock.Mock()
    capture.read.side_effect = [*((True, rgb) for rgb, _ in sample_frames), (False, None)]
    monkeypatch.setattr("gestlet.frames", stand_in_frames)
    monkeypatch.setattr("cv2.VideoCapture", lambda index: capture)
    # The frames come faster than a camera's, so the clock must follow them.
    monkeypatch.setattr("time.monotonic", lambda: capture.read.call_count / 30)


def readers_variables():
    """What the page on keypoints expects from the reader's own tracker."""
    points = np.random.default_rng(0).random((len(HAND), 3))
    marks = [SimpleNamespace(x=x, y=y, z=z) for x, y, z in points]
    hand_result = SimpleNamespace(hand_landmarks=[marks], handedness=[[SimpleNamespace(category_name="Right")]])
    return {"points": points, "time_s": 0.0, "names": HAND.joints, "hand_result": hand_result}


def exports(block):
    return "export_bundle" in block.code


def test_every_block_has_a_language_that_these_tests_know():
    checked = {"python", "sh", "powershell", "toml", "csv"}
    only_shown = {"text", "kotlin", "swift", "ts", "xml"}
    assert {block.language for block in BLOCKS} == checked | only_shown
    fences = sum(page.read_text(encoding="utf-8").count("```") for page in PAGES)
    assert fences == 2 * len(BLOCKS)


@pytest.mark.parametrize("block", [block for block in blocks_in("python") if not exports(block)], ids=str)
def test_a_python_block_runs_and_prints_what_the_page_shows(block, readers_folder, camera):
    printed = run_python(block, **readers_variables())
    if "result.event" in block.code:
        labels = [line.split()[0] for line in printed.splitlines()]
        assert sorted(labels) == sorted(SAMPLE_GESTURES)  # a mirror swaps the first two
    elif block.output:
        assert printed == block.output
    for written in readers_folder.glob("*.npz"):
        assert gestlet("classify", "hands.gestlet", written).returncode == 0


@pytest.mark.slow
def test_the_module_of_your_own_becomes_a_bundle_that_fires(readers_folder):
    (block,) = filter(exports, blocks_in("python"))
    run_python(block)
    bright = np.full((160, 160, 3), 255, np.uint8)
    for backend in ("onnx", "executorch"):
        with Recognizer.load("mine.gestlet", backend=backend) as recognizer:
            results = [recognizer.push(bright, index / 10) for index in range(10)]
        assert [result.event.label for result in results if result.event] == ["wave"]


@pytest.mark.parametrize("block", list(filter(commands_of, blocks_in("sh", "powershell"))), ids=str)
def test_a_command_line_is_one_that_gestlet_accepts(block):
    for verb, *arguments in commands_of(block):
        assert verb in command_group().commands
        options = command_group().commands[verb].make_context(verb, arguments).params
        if verb == "train":
            chosen = {name: options[name] for name in ("input", "model") if options[name]}
            settings = from_values(chosen | dict(map(read_assignment, options["assignments"] or ())))
            if settings.model:
                settings.design_for(settings.model)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_verbs_and_options_in_the_prose_exist(page):
    commands = command_group().commands
    known = {name for command in commands.values() for option in command.params for name in option.opts}
    # These belong to pip, Python, mypy, the help and the scripts in benchmarks/figures.
    known |= {"--prefer-binary", "--constraint", "--upgrade", "--version", "--strict", "--help", "--clips", "--still"}
    code = " ".join(re.findall(r"`([^`]+)`", prose_of(page)))
    assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", code)) <= known
    assert set(re.findall(r"`gestlet ([a-z]+)", prose_of(page))) <= commands.keys()


def is_cheap(block):
    """Whether its one command runs a model on a file, without a window."""
    commands = commands_of(block)
    if block.page == TUTORIAL or len(commands) != 1:
        return False
    verb, *arguments = commands[0]
    return verb == "run" and arguments[1].endswith(".mp4") and "--show" not in arguments


@pytest.mark.parametrize("block", list(filter(is_cheap, blocks_in("sh"))), ids=str)
def test_a_cheap_command_runs_and_prints_what_the_page_shows(block, readers_folder):
    done = gestlet(*commands_of(block)[0])
    assert done.returncode == 0, done.stderr
    if block.output:
        assert words_of(done.stdout) == words_of(block.output)


def test_the_scripts_and_make_targets_that_the_pages_name_exist():
    text = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
    modules = set(re.findall(r"python -m ((?:figures|recipes)[\w.]*)", text))
    assert modules
    assert [name for name in modules if not importlib.util.find_spec(name)] == []
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(encoding="utf-8"), re.MULTILINE)
    assert set(re.findall(r"`make ([a-z-]+)", text)) <= set(targets)


@pytest.mark.parametrize("block", blocks_in("toml"), ids=str)
def test_a_toml_block_is_read_whole(block, tmp_path):
    path = tmp_path / "block.toml"
    path.write_text(block.code, encoding="utf-8")
    if block.code.startswith("# actions.toml"):
        values = runpy.run_path(ROOT / "demo_app/pi/gesture_service.py")["read_actions"](path)
    else:
        values = read_settings(path)
        settings = from_values(values)
        settings.design_for(settings.model_for(keypoints=False))
    assert values.keys() == tomllib.loads(block.code).keys()


def test_the_listed_augmentations_have_the_listed_defaults():
    rows = re.findall(r"^\| `(\w+_chance)` \| ([\d.]+) \|", prose_of(ROOT / "docs/models.md"), re.MULTILINE)
    assert rows
    for name, default in rows:
        assert getattr(Augmentation(), name) == float(default), name


@pytest.mark.parametrize("block", blocks_in("csv"), ids=str)
def test_a_csv_block_gives_an_event_for_each_row(block, tmp_path):
    path = tmp_path / "events.csv"
    path.write_text(block.code, encoding="utf-8")
    _header, *rows = block.code.splitlines()
    assert [event.span.label for event in read_events(path)] == [row.split(",")[1] for row in rows]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_anchors_resolve(page):
    broken = []
    for link in LINK.findall(prose_of(page)):
        if "://" in link:
            continue
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / link for link in LINK.findall(prose_of(ROOT / "README.md"))}
    assert set(PAGES[1:]) <= linked


def needs_a_camera(arguments):
    return arguments[0] == "record" or "--show" in arguments


@pytest.mark.slow
def test_the_tutorial_works_from_end_to_end_without_a_camera(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    verbs = []
    for block in blocks_of(TUTORIAL):
        if block.language == "python":
            assert words_of(run_python(block)) == words_of(block.output)
        elif block.code.startswith("python "):
            subprocess.run([sys.executable, ROOT / block.code.split()[1]], check=True)
        elif block.language == "sh":
            for arguments in commands_of(block):
                if needs_a_camera(arguments):
                    continue
                done = gestlet(*arguments)
                assert done.returncode == 0, done.stderr
                verbs.append(arguments[0])
                if arguments[0] == "run":
                    assert words_of(done.stdout + done.stderr) == words_of(block.output)
    assert verbs == ["train", "run", "export"]
    assert (tmp_path / "my.report.html").is_file()
    assert gestlet("inspect", "my.gestlet").stdout.count("passed") >= 2
    assert {path.suffix for path in (tmp_path / "my.gestlet").glob("model.*")} == {".onnx", ".pte", ".mlpackage"}
