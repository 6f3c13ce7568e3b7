"""Where Gestlet keeps what it can make or fetch again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder(name: str) -> Path:
    """Return a folder in the cache, which only this user can enter: it holds frames of their clips."""
    root = Path(os.environ.get("GESTLET_CACHE") or user_cache_path("gestlet"))
    root.mkdir(parents=True, exist_ok=True)
    (root / name).mkdir(mode=0o700, exist_ok=True)
    return root / name
