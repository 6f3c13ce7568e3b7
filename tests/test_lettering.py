"""Labels in any script."""

import shutil
import subprocess
import unicodedata

import numpy as np
import pytest

from conformance.future_bundles import edit_manifest
from gestlet import InputError, Recognizer
from gestlet.bundle import STARTER
from gestlet.outputs import lettering, overlay


def drawn(text):
    picture = np.zeros((80, 300, 3), np.uint8)
    overlay.banner(picture, text, 50, scale=1)
    return picture


def has_font_for(language):
    return shutil.which("fc-list") and subprocess.check_output(["fc-list", f":lang={language}"])


@pytest.mark.parametrize(
    ("language", "first", "second"), [("hi", "कल", "घर"), ("th", "มา", "ไป"), ("ja", "漢字", "手話")]
)
def test_two_words_of_another_script_look_different(language, first, second):
    if not has_font_for(language):
        pytest.skip(f"needs a font for {language}")
    pictures = [drawn(text) for text in (first, second, "??")]
    assert all(picture.any() for picture in pictures) and len({picture.tobytes() for picture in pictures}) == 3


@pytest.mark.parametrize("text", ["é</text><rect width='999' height='999'/>", "é & \x07 ]]>", "é" * 300])
def test_a_label_stays_text_and_inside_the_picture(text):
    assert drawn(text).mean() < 60
    for x, y in ((-50, 5), (290, 79), (999, 999)):
        lettering.write(np.zeros((80, 300, 3), np.uint8), text, x, y, overlay.WHITE, 1)


def test_a_decomposed_label_names_the_same_gesture(tmp_path):
    bundle = shutil.copytree(STARTER, tmp_path / "x.gestlet")
    edit_manifest(bundle, lambda manifest: manifest.update(labels=["none", "café", *manifest["labels"][2:]]))
    Recognizer.load(bundle, labels=[unicodedata.normalize("NFD", "café")])
    with pytest.raises(InputError, match="no gesture 'cafe'"):
        Recognizer.load(bundle, labels=["cafe"])
