"""Names what a source is, when it is in no form that can be converted."""

from pathlib import Path

from gestlet.data.folders import VIDEO_SUFFIXES, walk
from gestlet.data.items import PHOTO_SUFFIXES

_AS_IT_IS = "which need no converting. Put them in one folder for each label, or beside an events.csv."
_SAVE_POINTS = "which are not read. Save each clip's points as a keypoint file with numpy.savez."
_KINDS = {
    (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar"): "archives. Unpack them first.",
    (".xlsx", ".xls", ".ods", ".numbers"): "spreadsheets. Save them as CSV first.",
    (".pkl", ".pickle", ".pt", ".pth"): f"Python pickles, {_SAVE_POINTS}",
    (".h5", ".hdf5"): f"HDF5 files, {_SAVE_POINTS}",
    (".mat",): f"MATLAB files, {_SAVE_POINTS}",
    (".bvh", ".c3d"): f"motion capture files, {_SAVE_POINTS}",
    (".tfrecord", ".tfrecords"): f"TensorFlow records, {_SAVE_POINTS}",
    (".textgrid",): "Praat TextGrids, which are not read. Import them into ELAN, and convert its .eaf files.",
    (".json",): "JSON of another kind than Label Studio's exports JSON and JSON-MIN, which alone are read.",
    (".xml",): "XML that is not an .eaf file of ELAN, and no other XML is read.",
    (*VIDEO_SUFFIXES, ".npz", ".npy"): f"videos or keypoint files, {_AS_IT_IS}",
    tuple(PHOTO_SUFFIXES): "photos, which need no converting. Frames have names that differ only in one number.",
    (".csv", ".tsv"): "tables, but none of the clips that a table would name. Give the folder that has both.",
}


def why_unread(source: Path) -> str:
    files = (path for _, inner in walk(source) for path in inner) if source.is_dir() else [source]
    suffixes = {path.suffix.lower() for path in files}
    for known, kind in _KINDS.items():
        if suffixes.intersection(known):
            return f"{source} holds {kind}"
    found = ", ".join(sorted(suffixes - {""})[:5]) or "no"
    return (
        f"{source} holds {found} files. Gestlet converts numbered frames, MediaPipe's landmarks as .npy, CSV or "
        "Parquet, NTU's .skeleton, Label Studio's JSON and ELAN's .eaf."
    )
