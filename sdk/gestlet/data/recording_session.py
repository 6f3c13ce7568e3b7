"""The steps of a recording session. It is driven by frames and keys, and knows no window."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

from gestlet.arrays import Array
from gestlet.data.spans import NONE
from gestlet.outputs.video_file import save_new_clip

# The keys.
KEEP = " "
REDO = "r"
NEXT = "n"

_NONE_CLIP_S = 5.0  # ordinary movement is saved in pieces, so that little is lost if the program is killed


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    folder: Path
    person: str
    gestures: tuple[str, ...]
    held_poses: tuple[str, ...] = ()
    """Those of `gestures` that are held."""
    takes: int
    take_s: float
    countdown_s: float
    none_s: float


@dataclass(frozen=True, slots=True)
class Moment:
    """The camera's newest picture, and any key pressed since the last one."""

    rgb: Array
    time_s: float
    key: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Screen:
    title: str
    help: str
    big: str = ""
    recording: float | None = None
    """How far the take has come, from 0 to 1."""
    replay: Array | None = None
    """A picture to show in place of the camera's."""


Steps = Generator[Screen, Moment, None]


class Session:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.saved: list[Path] = []

    def steps(self) -> Steps:
        """Yields what to show, and is sent each new moment."""
        for gesture in self._plan.gestures:
            yield from self._gesture(gesture)
        if self._plan.none_s:
            yield from self._ordinary_movement()

    def _gesture(self, gesture: str) -> Steps:
        plan = self._plan
        kept = 0
        if not (yield from self._ready(f"Next: {gesture}", "Get into position. SPACE starts, N skips, Q quits.")):
            return
        while kept < plan.takes:
            title = f"{gesture}: take {kept + 1} of {plan.takes}"
            # A pose is formed before its take, so that the clip is still all through. Training knows it by that.
            is_pose = gesture in plan.held_poses
            yield from self._countdown(title, "Show the pose now, in a new place." if is_pose else "Get ready.")
            help = "Keep the pose still." if is_pose else "Do the gesture once, then hold still."
            take = yield from self._take(gesture, plan.take_s, title, help)
            key = yield from self._review(take, title)
            if key == REDO:
                self.saved.pop().unlink()
            elif key == NEXT:
                return
            else:
                kept += 1

    def _ordinary_movement(self) -> Steps:
        title = "Last: ordinary movement"
        if (yield from self._ready(title, "Move as usual, without gestures. SPACE starts, N skips.")):
            yield from self._countdown(title, "Get ready.")
            count = math.ceil(self._plan.none_s / _NONE_CLIP_S)
            for index in range(count):
                part = f"Ordinary movement: part {index + 1} of {count}"
                yield from self._take(NONE, self._plan.none_s / count, part, "Talk, reach, scratch, drink, walk away.")

    def _ready(self, title: str, help: str) -> Generator[Screen, Moment, bool]:
        """Wait for a key, and return whether to go ahead."""
        while True:
            moment = yield Screen(title=title, help=help)
            if moment.key in (KEEP, NEXT):
                return moment.key == KEEP

    def _countdown(self, title: str, help: str) -> Steps:
        now_s = (yield Screen(title=title, help=help)).time_s
        end_s = now_s + self._plan.countdown_s
        while now_s < end_s:
            now_s = (yield Screen(title=title, help=help, big=str(math.ceil(end_s - now_s)))).time_s

    def _take(self, label: str, duration_s: float, title: str, help: str) -> Generator[Screen, Moment, list[Moment]]:
        """A take is on disk as soon as it ends; only a redo removes it."""
        take: list[Moment] = []
        done = 0.0
        while done < 1:
            take.append((yield Screen(title=title, help=help, recording=done)))
            done = (take[-1].time_s - take[0].time_s) / duration_s
        pictures = ((moment.rgb, moment.time_s) for moment in take)
        self.saved.append(save_new_clip(self._plan.folder / label, f"{self._plan.person}_", pictures))
        return take

    def _review(self, take: list[Moment], title: str) -> Generator[Screen, Moment, str]:
        index = 0
        while True:
            screen = Screen(
                title=f"{title} (replay)",
                help="SPACE keeps it, R redoes it, N keeps it and moves on.",
                replay=take[index % len(take)].rgb,
            )
            moment = yield screen
            if moment.key in (KEEP, REDO, NEXT):
                return moment.key
            index += 1
