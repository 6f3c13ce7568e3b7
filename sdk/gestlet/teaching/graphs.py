"""The matcher's graphs as a host sees them. They ship with the host, and are the same for every bundle."""

import functools
from dataclasses import dataclass
from pathlib import Path

import msgspec

from gestlet.engines import Engine, load_engine

SHIPPED = Path(__file__).with_name("matcher_graphs")
"""Has a folder for each format."""
INDEX = "graphs.json"

_DESCRIBE = (("step", "past"), ("features", "next_past"))
SIGNATURES = {
    "describe-hands": _DESCRIBE,
    "describe-body": _DESCRIBE,
    "learn": (("features", "held", "keys", "traits"), ("new_keys", "new_traits", "facts", "likeness")),
    "match": (("features", "settings", "keys", "traits", "past"), ("scores", "clip_scores", "ago", "next_past")),
}
"""Each graph's inputs and outputs, in order."""

TICK_S = 1 / 15
MAX_TICKS = 900
"""In an example. `learn` takes exactly so many, padded with zeros."""
MAX_EXAMPLES = 1000

# The graphs' sizes.
KEYS = 16
FEATURE_COLUMNS = 78
KEY_COLUMNS = 75
TRAIT_COLUMNS = 91
DESCRIBE_STATE = 258
MATCH_STATE = 67

# What an example's score means. A lower one only shows how near the stream comes.
UNDER_WAY = 0.2
HOLDS = 0.4
"""A pose that has fired goes on."""
FIRES = 0.6


@dataclass(frozen=True, slots=True, kw_only=True)
class GraphFile:
    path: str
    made_with: str
    verified: str


@functools.cache
def _index(backend: str) -> dict[str, GraphFile]:
    return msgspec.json.decode((SHIPPED / backend / INDEX).read_bytes(), type=dict[str, GraphFile])


def load_graph(name: str, backend: str) -> Engine:
    file = _index(backend)[name]
    return load_engine(backend, SHIPPED / backend / file.path, file.made_with, SIGNATURES[name][1])
