"""Writes crops.json, slots.json and pointer.json: `PYTHONPATH=tests python tests/conformance/make_tracker_vectors.py`.

Run it only when the tracker's rules change on purpose. Crops come from the definition in docs/hosts.md, written out
pixel by pixel. Slots and pointers are recorded from the Python host, whose behaviour tests/test_hand_slots.py checks.
"""

import json
import math
from pathlib import Path

import numpy as np

from gestlet.tracking.pointer import SteadyHand
from stand_in_hands import HEIGHT, WIDTH, Scene, Square, rounded

SIZE = 6


def crop_case(name, crop, pixel_format="rgb", rotation=0, mirrored=False, region=None):
    case = {"name": name, "format": pixel_format, "width": 192, "height": 144, "row_stride": 196, "rotation": rotation}
    case |= {"mirrored": mirrored, "region": region, "multiplier": 37, "offset": 11, "modulus": 251, "crop": crop}
    upright = np.rot90(stored_rgb(case), -rotation // 90)
    upright = upright[:, ::-1] if mirrored else upright
    height, width = upright.shape[:2]
    shares = zip(region or (0, 0, 1, 1), (width, height) * 2, strict=True)
    left, top, right, bottom = (math.floor(share * side + 0.5) for share, side in shares)
    x, y, across_x, across_y = crop
    steps = [(index + 0.5) / SIZE - 0.5 for index in range(SIZE)]

    def pixel(column, row):
        return upright[min(max(row, top), bottom - 1), min(max(column, left), right - 1)]

    pixels = []
    for v in steps:
        for u in steps:
            fixed_x = math.floor((x + u * across_x) * 4096) + math.floor(-v * across_y * 4096)
            fixed_y = math.floor((y + u * across_y) * 4096) + math.floor(v * across_x * 4096)
            if math.hypot(across_x, across_y) >= 80:
                pixels += pixel(fixed_x >> 12, fixed_y >> 12).tolist()
                continue
            column, a = divmod((fixed_x >> 8) - 8, 16)
            row, b = divmod((fixed_y >> 8) - 8, 16)
            upper = pixel(column, row) * (16 - a) + pixel(column + 1, row) * a
            lower = pixel(column, row + 1) * (16 - a) + pixel(column + 1, row + 1) * a
            pixels += ((upper * (16 - b) + lower * b + 128) >> 8).tolist()
    return case | {"size": SIZE, "pixels": pixels}


def stored_rgb(case):
    height, stride, name = case["height"], case["row_stride"], case["format"]
    data = (np.arange(height * stride * 4) * case["multiplier"] + case["offset"]) % case["modulus"]
    if name == "gray":
        rgb = data[: height * stride].reshape(height, stride, 1).repeat(3, 2)
    elif name == "nv12":
        luma = data[: height * stride].reshape(height, stride)
        luma = ((luma - 16).clip(0, 219) * 255 + 109) // 219
        chroma = data[height * stride : height * stride * 3 // 2].reshape(height // 2, -1, 2).repeat(2, 0).repeat(2, 1)
        cb, cr = np.moveaxis((chroma - 128) * 73 >> 6, 2, 0)
        rgb = (luma[..., None] + (np.dstack([359 * cr, -88 * cb - 183 * cr, 454 * cb]) >> 8)).clip(0, 255)
    else:
        rgb = data[: height * stride * len(name)].reshape(height, stride, -1)[..., [name.index(c) for c in "rgb"]]
    return rgb[:, : case["width"]]


def crop_cases():
    turned = [81.3, 70.6, 76.1, -46.7]
    return [
        crop_case("upright", [96, 72, 120, 0]),
        crop_case("turned", turned),
        crop_case("smaller than its pixels", [10.2, 9.7, -2.1, 1.3]),
        crop_case("small, over a region's edge", [40.3, 20.6, 51.2, 33.3], "nv12", 90, region=[0.2, 0.05, 1, 1]),
        crop_case("over the edge", [10.5, 133.1, 160.3, 103.9]),
        crop_case("over a region's edge", [96, 72, 182.5, 28.1], region=[0.3, 0.1, 0.8, 0.7]),
        *(crop_case(name, turned, name) for name in ("bgra", "gray", "nv12")),
        *(crop_case(f"rotation {degrees}", turned, rotation=degrees) for degrees in (90, 180, 270)),
        crop_case("all together", turned, "nv12", 270, mirrored=True, region=[0.25, 0, 1, 0.6]),
    ]


def slot_case(name, hands, count, squares_at, rate=15, clutter_at=lambda _: ()):
    scene = Scene(hands)
    for index in range(count):
        scene.show(squares_at(index), index / rate, clutter_at(index))
    return {"name": name, "hands": hands, "width": WIDTH, "height": HEIGHT, "frames": scene.frames}


def slot_cases():
    def passing(at):
        return [Square(40 + 14 * at, 70, right=(at + 1) % 2), Square(280 - 14 * at, 170, right=at % 2)]

    return [
        slot_case("an empty room is swept", 2, 21, lambda _: [], rate=1),
        slot_case("a still hand is read seldom", 1, 17, lambda _: [Square(100, 100)]),
        slot_case("a far hand arrives", 2, 8, lambda at: [Square(250, 60 + 4 * at, 24, 0)] * (at > 2)),
        slot_case("two hands pass and their sides flicker", 2, 16, passing),
        slot_case("a slow hand is carried on", 1, 10, lambda at: [Square(60 + 4 * at, 100, 120)]),
        slot_case("a hand jumps", 1, 8, lambda at: [Square(80 + 5 * at + 50 * (at > 3), 120)]),
        slot_case("a hand leaves and returns", 2, 16, lambda at: [Square(90, 90, 60, int(at < 4))] * (not 3 < at < 9)),
        slot_case(
            "a nearer hand takes over", 1, 9, lambda at: [Square(60, 60, 50), Square(220, 140, 120)][: 1 + (at > 3)]
        ),
        slot_case(
            "a hand far behind is dropped", 2, 9, lambda at: [Square(60, 60, 48), Square(220, 140, 150)][: 1 + (at > 3)]
        ),
        slot_case(
            "a doubtful hand is let go",
            1,
            8,
            lambda at: [Square(100 + 3 * at, 100, presence=0.6, score=0.3 if at else 0.9)],
        ),
        slot_case("endless movement", 2, 40, lambda _: [], clutter_at=lambda at: [[7 * at, 100, 7 * at + 30, 160]]),
    ]


def pointer_cases():
    rng = np.random.default_rng(0)
    steady = SteadyHand()
    frames = []
    for index in range(14):
        points = np.zeros((21, 3))
        points[[5, 9, 13, 17]] = [[15, -40, -5], [5, -42, -5], [-5, -40, -4], [-15, -36, -3]]
        points[[4, 8]] = [[45 - 2 * index, -30 - 2 * index, 0], [18, -75 + index, -9]]
        points = (points + rng.normal([100 + 28 * max(index - 5, 0), 150, 0], 1, (21, 3))).round(1)
        time_s = round(index / 15, 4)
        hand = steady.update(points, True, (WIDTH, HEIGHT), time_s)
        answer = {"pointer": [round(value, 5) for value in hand.pointer], "pinch": round(hand.pinch, 5)}
        frames.append({"time_s": time_s, "points": rounded(points.ravel())} | answer)
    return [{"name": "rest, then a pinch on the way out", "width": WIDTH, "height": HEIGHT, "frames": frames}]


if __name__ == "__main__":
    for file, cases in (("crops", crop_cases()), ("slots", slot_cases()), ("pointer", pointer_cases())):
        lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
        Path(__file__).with_name(f"{file}.json").write_text(f"[\n{lines}\n]\n")
