"""`gestlet convert` on the time spans of Label Studio and ELAN."""

import json

import pytest

from gestlet.data.dataset import list_dataset
from gestlet.errors import InputError
from support import gestlet_json, refusal

EAF = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="" DATE="2020-01-01T00:00:00+01:00" FORMAT="3.0" VERSION="3.0">
<HEADER TIME_UNITS="milliseconds">
  <MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/old/anna.wav" MIME_TYPE="audio/x-wav"/>
  <MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/old/anna%20one.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="1000"/>
</HEADER>
<TIME_ORDER>
  <TIME_SLOT TIME_SLOT_ID="ts1" TIME_VALUE="500"/><TIME_SLOT TIME_SLOT_ID="ts2" TIME_VALUE="1250"/>
</TIME_ORDER>
<TIER TIER_ID="gloss"><ANNOTATION>
  <ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="ts1" TIME_SLOT_REF2="ts2">
  <ANNOTATION_VALUE>GRÜSSEN, "1"</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION>
</ANNOTATION></TIER>
<TIER TIER_ID="English" PARENT_REF="gloss"><ANNOTATION>
  <REF_ANNOTATION ANNOTATION_ID="a2" ANNOTATION_REF="a1"><ANNOTATION_VALUE>greet</ANNOTATION_VALUE></REF_ANNOTATION>
</ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>
"""
VIDEO = "/data/upload/3/0a1b2c3d-anna_one.mp4"
WAVE = {"ranges": [{"start": 11, "end": 20}], "timelinelabels": ["wave"]}


@pytest.fixture
def source(tmp_path):
    (tmp_path / "source/videos").mkdir(parents=True)
    (tmp_path / "source/videos/anna one.mp4").write_bytes(b"video")
    return tmp_path / "source"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def spans(out):
    return {item.name: [(span.label, span.start_s, span.end_s) for span in item.spans] for item in list_dataset(out)}


def annotation(*values, **more):
    return {"result": [{"from_name": "labels", "to_name": "video", "value": value} for value in values]} | more


def task(*annotations, video=VIDEO):
    return {"id": 7, "data": {"video": video}, "annotations": annotations}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("tier", "label"), [("gloss", 'GRÜSSEN, "1"'), ("English", "greet")])
def test_an_elan_tier_becomes_events_in_the_videos_own_time(source, out, encoding, tier, label):
    (source / "anna.eaf").write_text(EAF, encoding=encoding, newline="\r\n")
    assert "'gloss', 'English'. Name the one with the gestures with --tier" in refusal("convert", source, "-o", out)
    assert gestlet_json("convert", source, "-o", out, "--tier", tier)["recordings"] == 1
    assert spans(out) == {"anna one.mp4": [(label, 1.5, 2.25)]}
    assert (out / "anna one.mp4").read_bytes() == b"video"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (EAF[:-40], "cannot be read as an ELAN file"),
        (EAF.replace(' TIME_VALUE="1250"', ""), "no start and end of its own"),
        (EAF.replace('"1250"', '"100"'), "from 1.5 s to 1.1 s"),
        (EAF.replace('TIER_ID="gloss"', 'TIER_ID="other"'), "no tier 'gloss'"),
        (EAF.replace("anna%20one", "ben"), "'ben.mp4', which is not in"),
        (EAF.replace("?>", '?><!DOCTYPE a [<!ENTITY b "c">]>'), "entities"),
    ],
    ids=range(6),
)
def test_an_unusable_elan_file_is_refused(source, out, text, cause):
    (source / "anna.eaf").write_text(text, encoding="utf-8")
    assert cause in refusal("convert", source, "-o", out, "--tier", "gloss")
    assert not out.exists()


def test_the_readers_name_elan(source):
    (source / "videos/anna.eaf").write_text(EAF, encoding="utf-8")
    with pytest.raises(InputError, match=r"time spans from ELAN.*gestlet convert"):
        list_dataset(source / "videos")


EXPORTS = {
    "JSON": [task(annotation(WAVE))],
    "JSON-MIN": [{"id": 7, "video": VIDEO, "videoLabels": [WAVE], "annotation_id": 1}],
    "storage": annotation(WAVE, task={"data": {"video": "s3://bucket/videos/anna%20one.mp4?signature=1"}}),
    "local file": [task(annotation(WAVE), video="/data/local-files/?d=home%5Cvideos%5Canna%20one.mp4")],
    "seconds": [task(annotation({"start": 1, "end": 2, "labels": ["wave"]}))],
    "boxes too": [task(annotation(WAVE, {"sequence": [], "timelinelabels": ["wave"]}))],
    "the newest": [task(annotation(WAVE, updated_at="2"), annotation(updated_at="1"), annotation(was_cancelled=True))],
    "unannotated too": [task(video="ben.mp4"), task(annotation(WAVE))],
}


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
def test_label_studios_spans_become_events(source, out, export):
    (source / "export.json").write_text(json.dumps(export), encoding="utf-16")
    assert gestlet_json("convert", source / "export.json", "-o", out, "--fps", 10)["labels"] == {"wave": 1}
    assert spans(out) == {"anna one.mp4": [("wave", 1, 2)]}


def test_label_studios_rate_and_videos_are_asked_for(source, out, tmp_path):
    export = tmp_path / "downloads/export.json"
    export.parent.mkdir()
    export.write_text(json.dumps(EXPORTS["JSON"]))
    assert "--fps 24" in refusal("convert", export, "-o", out)
    assert "--media" in refusal("convert", export, "-o", out, "--fps", 10)
    gestlet_json("convert", export, "-o", out, "--fps", 10, "--media", source)
    assert spans(out) == {"anna one.mp4": [("wave", 1, 2)]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(EXPORTS["JSON"])[:-5], "cannot be read as Label Studio's JSON"),
        (json.dumps([task(annotation(WAVE | {"ranges": [{"start": "a"}]}))]), "cannot be read as Label Studio's JSON"),
        (json.dumps([task(annotation({"choices": ["good"]}))]), "no time spans"),
        (json.dumps([task(annotation(WAVE), video="a.wav")]), "names no video"),
        (json.dumps(EXPORTS["JSON"] * 2), "both annotate"),
        (json.dumps({"images": [], "annotations": [], "categories": []}), "JSON of another kind"),
    ],
    ids=range(6),
)
def test_an_unusable_export_is_refused(source, out, text, cause):
    (source / "export.json").write_text(text)
    assert cause in refusal("convert", source / "export.json", "-o", out, "--fps", 10)
    assert not out.exists()
