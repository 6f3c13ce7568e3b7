"""Writes what was taught, whole or not at all: as one file, or in a copy of its bundle."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gestlet.bundle import BUILT_IN, MANIFEST, Bundle, sha256
from gestlet.bundle.replacing import BUNDLE, check_target, replacing
from gestlet.errors import BundleError, InputError
from gestlet.outputs.atomic import check_replaceable, staged
from gestlet.sources.addresses import refuse_address
from gestlet.teaching.examples import MARK, TAUGHT, Example, MadeFor, dumps, read_examples


def is_taught_file(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def check_save_target(path: Path) -> None:
    refuse_address(path)
    if path.resolve() in (folder.resolve() for folder in BUILT_IN.values()):
        raise InputError(f"{path} is a part of Gestlet itself. Save under a name of your own.")
    if is_taught_file(path):
        check_replaceable(path, MARK, "Choose another name.")
    else:
        check_target(path, BUNDLE)


def save(bundle: Bundle, examples: Sequence[Example], path: Path) -> None:
    check_save_target(path)
    content = dumps(MadeFor.of(bundle.manifest.description), examples)
    if is_taught_file(path):
        with staged(path) as fresh:
            fresh.write_bytes(content)
        return
    files = {name: digest for name, digest in bundle.manifest.files.items() if name != TAUGHT}
    with replacing(path, BUNDLE) as folder:
        for name in files:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(bundle.checked(name), folder / name)
        if examples:
            (folder / TAUGHT).write_bytes(content)
            files[TAUGHT] = sha256(folder / TAUGHT)
        (folder / MANIFEST).write_text(replace(bundle.manifest, files=files).dumps(), encoding="utf-8")


def open_with_examples(location: Path | str, taught: Path | None) -> tuple[Bundle, list[Example]]:
    """A `taught` file takes the place of the bundle's own. Given as the bundle, it gets the built-in one that fits."""
    if is_taught_file(Path(location)) and Path(location).name != MANIFEST and not taught:
        made_for, examples = read_examples(Path(location))
        for bundle in map(Bundle.open, BUILT_IN):
            if MadeFor.of(bundle.manifest.description) == made_for:
                return bundle, examples
        raise BundleError(f"{location} was made for {made_for}. Load that bundle, and pass this file as `taught`.")

    bundle = Bundle.open(location)
    if not taught and TAUGHT not in bundle.manifest.files:
        return bundle, []
    path = taught or bundle.checked(TAUGHT)
    made_for, examples = read_examples(path)
    given = MadeFor.of(bundle.manifest.description)
    if made_for != given:
        raise BundleError(
            f"{path} was made for {made_for}, but {bundle.path} is {given}. "
            "Load it with its own bundle, or teach the gestures again."
        )
    return bundle, examples
