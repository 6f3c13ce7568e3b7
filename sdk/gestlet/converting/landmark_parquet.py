"""Reads MediaPipe's landmarks from Parquet, as Kaggle's asl-signs has them: one landmark in each row."""

from pathlib import Path
from typing import Any

import numpy as np

from gestlet.converting.data_folder import DataFolder, SourceClip
from gestlet.converting.landmarks import PART_SIZES, parts_from_rows, save_landmarks
from gestlet.converting.options import Options
from gestlet.errors import InputError, require

COLUMNS = ["frame", "type", "landmark_index", "x", "y", "z"]
MAX_ROWS = 20_000_000


def write(clip: SourceClip, options: Options, folder: DataFolder) -> None:
    arrow = require("pyarrow", "parquet")
    try:
        table = _table(clip.path)
        frames, indices, *axes = (table[name].to_numpy().astype(np.float64) for name in COLUMNS if name != "type")
        types = table["type"].combine_chunks().dictionary_encode()
        codes = types.indices.fill_null(-1).to_numpy()
        rows = {part: codes == code for code, part in enumerate(types.dictionary.to_pylist()) if part in PART_SIZES}
    except InputError:
        raise
    except (arrow.ArrowException, OSError, ValueError, TypeError) as error:
        raise InputError(f"{clip.path} cannot be read as Parquet with landmarks ({error}).") from error
    options.check_fps_and_size(clip.path)
    numbers, parts = parts_from_rows(frames, rows, indices, np.stack(axes, 1), clip.path)
    save_landmarks(clip, numbers / options.needed_fps(clip.path), parts, options, folder)


def _table(path: Path) -> Any:
    with path.open("rb") as opened:  # given a name, Arrow might take it for an address
        file = require("pyarrow.parquet", "parquet").ParquetFile(opened)
        names = file.schema_arrow.names
        if "x_left_hand_0" in names:
            raise InputError(
                f"{path} has whole phrases, as Kaggle's asl-fingerspelling does. They are not read, "
                "since they do not say when each letter is made."
            )
        if not set(COLUMNS) <= set(names):
            raise InputError(f"{path} is Parquet without the columns {', '.join(COLUMNS)}, and no other is read.")
        if file.metadata.num_rows > MAX_ROWS:
            raise InputError(f"{path} has {file.metadata.num_rows:,} rows, and the limit is {MAX_ROWS:,}. Split it.")
        return file.read(COLUMNS, use_threads=False)
