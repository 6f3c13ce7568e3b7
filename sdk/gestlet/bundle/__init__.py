"""Opens a bundle, and trusts none of its files until its hash is checked."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from gestlet.errors import BundleError
from gestlet.manifest import Manifest
from gestlet.sources.addresses import refuse_address

MANIFEST = "manifest.json"
BUILT_IN = {
    name: Path(__file__).parents[1] / f"{name}.gestlet"
    for name in ("starter", "starter-hands", "blank-hands", "blank-body")
}
"""The bundles that ship with Gestlet. The blank ones know no gesture, and are there to be taught."""
STARTER = BUILT_IN["starter"]
_MAX_MANIFEST_BYTES = 8 << 20

# A bundle's text files. Their line endings mean nothing, and git's core.autocrlf changes them.
_TEXT_SUFFIXES = (".json", ".txt")
# Such a file is read whole to change them back. The largest with several lines, a licence, has 12 kB.
_MAX_TEXT_BYTES = 1 << 20


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def has_hash(path: Path, expected: str | None) -> bool:
    """Whether the file has the SHA-256 `expected`. A text file may have it with either kind of line ending."""
    if sha256(path) == expected:
        return True
    if path.suffix not in _TEXT_SUFFIXES or path.stat().st_size > _MAX_TEXT_BYTES:
        return False
    unix_text = path.read_bytes().replace(b"\r\n", b"\n")
    windows_text = unix_text.replace(b"\n", b"\r\n")
    return any(hashlib.sha256(text).hexdigest() == expected for text in (unix_text, windows_text))


def beside(bundle: Path, suffix: str) -> Path:
    """The path of a file that belongs to `bundle` and must not ship in it: X.checkpoint for X.gestlet."""
    bundle = bundle if bundle.name not in ("", "..") else bundle.resolve()
    return bundle.with_name(f"{bundle.name.removesuffix('.gestlet')}.{suffix}")


@dataclass(frozen=True, slots=True)
class Bundle:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, location: str | os.PathLike[str]) -> "Bundle":
        """`location` is a bundle's folder, or the name of a built-in one."""
        path = BUILT_IN.get(location, Path(location)) if isinstance(location, str) else Path(location)
        refuse_address(path)
        manifest = path / MANIFEST
        if not manifest.is_file():
            reason = f"is not a bundle: it has no {MANIFEST}" if path.exists() else "does not exist"
            raise BundleError(f"{path} {reason}. Give the .gestlet folder that `gestlet train` wrote.")
        with manifest.open("rb") as file:
            return cls(path, Manifest.loads(file.read(_MAX_MANIFEST_BYTES), str(path)))

    def checked(self, name: str) -> Path:
        """Return the path of the file or folder `name`, once all that it holds matches the manifest."""
        listed = [file for file in self.manifest.files if file == name or file.startswith(f"{name}/")]
        for file in listed or [name]:
            path = self.path / file
            if not path.is_file() or not has_hash(path, self.manifest.files.get(file)):
                fault = "does not match its SHA-256 in the manifest" if path.is_file() else "is missing"
                raise BundleError(
                    f"{self.path} is damaged: {file} {fault}. Copy the bundle again, or run `gestlet export`."
                )
        return self.path / name

    def model_file(self, backend: str) -> Path:
        """Return the checked file that `backend` runs."""
        formats = self.manifest.formats
        if backend not in formats:
            raise BundleError(
                f"{self.path} has no {backend} model; it has {', '.join(formats)}. "
                f"Pick one of those, or run `gestlet export` with `--to {backend}`."
            )
        return self.checked(formats[backend].path)

    def size_bytes(self, name: str) -> int:
        path = self.path / name
        return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
