"""Reads time spans from ELAN's .eaf files, versions 2.7 to 3.0."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from gestlet.converting.annotations import Annotated
from gestlet.converting.data_folder import DataFolder
from gestlet.converting.options import Options
from gestlet.data.spans import Span
from gestlet.data.text_files import opened_text
from gestlet.errors import InputError

_SECONDS_IN = {"milliseconds": 1e-3, "PAL-frames": 1 / 25, "NTSC-frames": 1001 / 30000}
_LONGEST_CHAIN = 100  # of tiers that depend on each other; a longer one is a loop

_Times = dict[str, tuple[float, float]]
"""The start and end of each annotation that has them, by its id."""


def read(path: Path, options: Options, folder: DataFolder) -> Iterator[Annotated]:
    with opened_text(path) as file:
        text = file.read()
    try:
        if "<!ENTITY" in text:
            raise ValueError("it declares XML entities, which ELAN never does")
        document = ElementTree.fromstring(text)
        header = document.find("HEADER")
        if document.tag != "ANNOTATION_DOCUMENT" or header is None:
            raise ValueError("it has no ANNOTATION_DOCUMENT with a HEADER")
        unit_s = _SECONDS_IN[header.get("TIME_UNITS", "milliseconds")]
        times = _times(document, unit_s)
        videos = _videos(header, unit_s)
    except (ElementTree.ParseError, ValueError, KeyError) as error:
        raise InputError(f"{path} cannot be read as an ELAN file ({error}). Save it again from ELAN.") from error
    spans = []
    for tier in _chosen_tiers(document, options.tiers, path):
        for annotation in tier.iterfind("ANNOTATION/*"):
            label = annotation.findtext("ANNOTATION_VALUE", "")
            name = annotation.get("ANNOTATION_ID", "")
            if name not in times:
                raise InputError(
                    f"{path}: {label!r:.60} on the tier {tier.get('TIER_ID')!r} has no start and end of its own, as "
                    "in a subdivision. Align it in ELAN, or choose another tier with --tier."
                )
            spans.append(Span(label, *times[name]))
    if not spans:  # it would all count as `none`, though it may just not be annotated yet
        folder.leave_out("file(s) without annotations", path)
        return
    yield Annotated(where=str(path), videos=videos or {path.with_suffix(".mp4").name: 0}, spans=spans)


def _videos(header: ElementTree.Element, unit_s: float) -> dict[str, float]:
    return {
        address: int(media.get("TIME_ORIGIN", 0)) * unit_s
        for media in header.iterfind("MEDIA_DESCRIPTOR")
        for address in (media.get("RELATIVE_MEDIA_URL"), media.get("MEDIA_URL"))
        if address and not media.get("MIME_TYPE", "").startswith("audio")
    }


def _times(document: ElementTree.Element, unit_s: float) -> _Times:
    slots = {
        slot.attrib["TIME_SLOT_ID"]: int(slot.attrib["TIME_VALUE"]) * unit_s
        for slot in document.iterfind("TIME_ORDER/TIME_SLOT[@TIME_VALUE]")
    }
    times = {}
    for annotation in document.iter("ALIGNABLE_ANNOTATION"):
        start, end = annotation.attrib["TIME_SLOT_REF1"], annotation.attrib["TIME_SLOT_REF2"]
        if start in slots and end in slots:
            times[annotation.attrib["ANNOTATION_ID"]] = slots[start], slots[end]
    parents = _only_children(document)
    for child in parents:
        ancestor = child
        for _ in range(_LONGEST_CHAIN):
            if ancestor not in parents:
                break
            ancestor = parents[ancestor]
        if ancestor in times:
            times[child] = times[ancestor]
    return times


def _only_children(document: ElementTree.Element) -> dict[str, str]:
    """The parent of each annotation that has the parent's whole time, and shares it with no other on its tier."""
    parents: dict[str, str] = {}
    for tier in document.iterfind("TIER"):
        own = {child.attrib["ANNOTATION_ID"]: child.attrib["ANNOTATION_REF"] for child in tier.iter("REF_ANNOTATION")}
        children = Counter(own.values())
        parents |= {child: parent for child, parent in own.items() if children[parent] == 1}
    return parents


def _chosen_tiers(document: ElementTree.Element, wanted: Sequence[str], path: Path) -> list[ElementTree.Element]:
    tiers = {tier.get("TIER_ID", ""): tier for tier in document.iterfind("TIER")}
    filled = [name for name, tier in tiers.items() if len(tier)]
    names = ", ".join(map(repr, list(tiers)[:50]))
    if not wanted and len(filled) > 1:
        raise InputError(f"{path} has the tiers {names}. Name the one with the gestures with --tier.")
    for name in wanted:
        if name not in tiers:
            raise InputError(f"{path} has no tier {name!r}, but {names}. Correct --tier.")
    return [tiers[name] for name in wanted or filled]
