"""A made-up scene that stands in for the tracker's graphs, so that the host's decisions can be tested alone."""

from dataclasses import dataclass

import numpy as np

from gestlet.pixels import RGB
from gestlet.tracking.crops import Crop, Picture
from gestlet.tracking.graphs import CropGraph, Graphs
from gestlet.tracking.hands import HandFollower

WIDTH, HEIGHT = 320, 240


@dataclass(frozen=True)
class Square:
    """A hand. It is drawn as a bright square of half its crop's side."""

    x: int
    y: int
    side: int = 60
    right: float = 1.0
    presence: float = 1.0
    score: float = 0.9

    @property
    def crop(self):
        return [self.x, self.y, self.side, 0]

    @property
    def box(self):
        reach = self.side // 4
        return [self.x - reach, self.y - reach, self.x + reach, self.y + reach]


def drawn(boxes):
    pixels = np.full((HEIGHT, WIDTH, 3), 60, np.uint8)
    for left, top, right, bottom in boxes:
        pixels[max(top, 0) : bottom, max(left, 0) : right] = 200
    return Picture(pixels, RGB)


def as_outputs(answer):
    """Every joint of a stand-in hand lies at its crop's centre."""
    outputs = {name: np.float32(values) for name, values in answer.items()}
    if "crops" in outputs:
        return outputs | {"crops": outputs["crops"].reshape(-1, 4)}
    return outputs | {"points": np.tile(np.float32([*answer["next_crop"][0][:2], 0]), (21, 1))}


class Scene:
    """Plays hands to a follower, and records each call of a graph."""

    def __init__(self, hands):
        self.follower = HandFollower(Graphs(self._graph("detector"), self._graph("landmarks")), hands)
        self.frames = []

    def show(self, squares, time_s, clutter=()):
        """Returns where each slot's hand is, or None. `clutter` holds boxes that are no hands."""
        self._squares = squares
        frame = {"time_s": round(time_s, 4), "boxes": [*(square.box for square in squares), *clutter], "calls": []}
        self.frames.append(frame)
        frame["slots"] = slots(self.follower.follow(drawn(frame["boxes"]), frame["time_s"]))
        frame["is_right"] = self.follower.is_right
        return frame["slots"]

    def times_of(self, graph):
        return [frame["time_s"] for frame in self.frames for call in frame["calls"] if call["graph"] == graph]

    def _graph(self, name):
        def engine(pixels, crop):
            answer = getattr(self, f"_{name}")(Crop.from_array(crop[0]))
            self.frames[-1]["calls"].append({"graph": name, "crop": rounded(crop[0]), "answer": answer})
            return as_outputs(answer)

        return CropGraph(engine, 4)

    def _inside(self, crop, reach):
        offsets = [(complex(square.x, square.y) - crop.centre) / crop.across for square in self._squares]
        pairs = zip(self._squares, offsets, strict=True)
        return [square for square, offset in pairs if max(abs(offset.real), abs(offset.imag)) <= reach]

    def _detector(self, window):
        """Like the real one, it misses a hand that is small in its window."""
        found = [square for square in self._inside(window, 0.5) if square.side >= window.side / 7]
        return {"scores": [square.score for square in found], "crops": [square.crop for square in found]}

    def _landmarks(self, crop):
        found = self._inside(crop, 0.4)
        if not found:
            return {"scores": [0, 0], "next_crop": [rounded(crop.to_array()[0])]}
        nearest = min(found, key=lambda square: abs(complex(square.x, square.y) - crop.centre))
        return {"scores": [nearest.presence, nearest.right], "next_crop": [nearest.crop]}


def slots(points):
    return [None if np.isnan(wrist).any() else rounded(wrist) for wrist in points[::21, :2]]


def rounded(values):
    return [round(float(value), 3) for value in values]
