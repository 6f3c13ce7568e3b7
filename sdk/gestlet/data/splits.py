"""A data folder that comes divided into `train`, `val` and `test`."""

from dataclasses import dataclass, field
from pathlib import Path

from gestlet.data.dataset import holds_labelled_data, list_dataset, subfolders
from gestlet.data.hints import NO_HINTS, FileHints
from gestlet.data.items import Item
from gestlet.errors import InputError

_PARTS = {
    "train": "train",
    "training": "train",
    "val": "val",
    "valid": "val",
    "validation": "val",
    "dev": "val",
    "test": "test",
    "testing": "test",
}


@dataclass(frozen=True, slots=True)
class Splits:
    train: list[Item]
    val: list[Item] = field(default_factory=list)
    """Chooses the thresholds."""
    test: list[Item] = field(default_factory=list)
    """Is only reported."""


def split_folders(root: Path) -> dict[str, Path]:
    """Each part's folder, or nothing if `root` is not divided. A gesture named `train` has clips and no folders."""
    named = [folder for folder in subfolders(root) if folder.name.casefold() in _PARTS] if root.is_dir() else []
    parts: dict[str, Path] = {}
    for folder in filter(holds_labelled_data, named):
        other = parts.setdefault(_PARTS[folder.name.casefold()], folder)
        if other != folder:
            raise InputError(f"{other} and {folder} are the same part of the data. Join them, or move one away.")
    if "train" not in parts:
        return {}
    stray = [folder for folder in subfolders(root) if folder not in parts.values()]
    if stray:
        raise InputError(
            f"{root} is divided into {', '.join(parts)}, but {stray[0]} is no such part with labelled data. "
            f"Move it away, or give one part, such as {parts['train']}."
        )
    return parts


def list_splits(root: Path, hints: FileHints = NO_HINTS) -> Splits:
    folders = split_folders(root) or {"train": root}
    return Splits(**{part: list_dataset(folder, hints) for part, folder in folders.items()})


def folder_to_evaluate(root: Path) -> Path:
    """Of a divided folder, the part that training has seen least."""
    folders = split_folders(root)
    return folders.get("test") or folders.get("val") or folders.get("train") or root
