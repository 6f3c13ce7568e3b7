from pathlib import Path

import pytest
import torch

from gestlet import InputError
from gestlet_training.augment.settings import Augmentation
from gestlet_training.settings import from_values
from gestlet_training.settings_file import read_assignment, read_settings, settings_text
from support import refusal, trained_weights

TEXT = 'model = "hyperframe"\nsize = 128\ninterval_s = 0.25\nattention = true\nstart_from = "old.checkpoint"\n'


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT.replace("\n", " # note\r\n"), TEXT.replace('"', "'").strip()])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "x.toml").write_bytes(text.encode())
    settings = from_values(read_settings(tmp_path / "x.toml"))
    design = settings.design_for(settings.model)
    assert (design.size, design.interval_s, design.attention) == (128, 0.25, True)
    assert settings.start_from == tmp_path / "old.checkpoint"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("epoch = 3", "'epoch' is unknown. Did you mean epochs?"),
        ("[train]\nepochs = 3", "'train' is unknown"),
        ('epochs = "3"', "epochs cannot be '3'. Give a whole number"),
        ("epochs = true", "Give a whole number"),
        ("rate = nan", "Give a number"),
        ("rate = 2", "rate must be at most 1, got 2"),
        ("seed = -1", "seed must be at least 0, got -1"),
        ("freeze = 1", "Give true or false"),
        ("model = 3", "Give text in quotes"),
        ("start_from = 3", "Give one of: imagenet, scratch, starter, or a path"),
        ("blur_chance = 1.5", "blur_chance is a probability"),
        ("blur_chanse = 0", "Did you mean blur_chance?"),
        ("windows = 2", "one of: 1, 3, 5"),
        ("windows = true", "one of: 1, 3, 5"),
        ('switches = ["wings"]', "a list, each one of: motion"),
        ("model = hyperframe", "is not TOML: .*line 1"),
        ("seed = 1\nseed = 2\n", "is not TOML: .*line 2"),
        ("seed = " + "[" * 9000, "is not TOML"),
        ("#" * (2 << 20), "larger than 1 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_line_is_named_with_its_file(tmp_path, text, message):
    (tmp_path / "x.toml").write_text(text)
    with pytest.raises(InputError, match=f"x.toml.*{message}"):
        read_settings(tmp_path / "x.toml")


def test_a_file_in_another_encoding_says_how_to_save_it(tmp_path):
    (tmp_path / "x.toml").write_text(TEXT, encoding="utf-16")
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read_settings(tmp_path / "x.toml")


def test_the_command_line_needs_no_quotes_or_brackets():
    texts = ["size=96", "planes=grey", "switches=motion, bones", "start_from=scratch", "teacher=a b.gestlet"]
    assert [read_assignment(text)[1] for text in texts] == [
        96,
        "grey",
        ("motion", "bones"),
        "scratch",
        Path("a b.gestlet"),
    ]


def test_written_settings_read_back(tmp_path):
    values = {"model": "hyperframe", "frames": 8, "interval_s": 0.167, "attention": False}
    (tmp_path / "x.toml").write_text(settings_text(values))
    assert read_settings(tmp_path / "x.toml") == values


def test_a_preset_picks_the_hyperframe_and_gives_way_to_single_settings():
    settings = from_values({"preset": "daily-action", "size": 96})
    design = settings.design_for(settings.model_for(keypoints=False))
    assert (design.frames, design.size) == (5, 96)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "size=96"], "hyperframe-sequence has no setting size"),
        (["--set", "blur_chance=-1"], "from 0 to 1"),
        (["--set", "blur_chance=often"], "Give a number"),
        (["--set", "size"], "KEY=VALUE"),
        (["--model", "hyperframe", "--set", "size=9000"], "between 32 and 512"),
        (["--model", "hyperframe", "--set", "frames=1"], "at least 2 frames"),
        (["--model", "hyperframe", "--set", "padding=mask"], "needs interval_s"),
        (["--model", "c3d", "--start-from", "imagenet"], "no ImageNet weights"),
        (["--start-from", "scratch", "--freeze"], "needs trained features"),
        (["--start-from", "nowhere"], "is not a checkpoint"),
        (["--settings", "nowhere.toml"], "nowhere.toml"),
    ],
)
def test_a_setting_that_does_not_fit_is_refused(few_clips, tmp_path, options, message):
    assert message in refusal("train", few_clips, "-o", tmp_path / "x.gestlet", *options)


def test_a_chance_of_augmentation_changes_what_is_learned(keypoint_data, tmp_path):
    def classifier(**settings):
        return trained_weights(keypoint_data, tmp_path, epochs=1, **settings)["readout.linear.weight"]

    name, value = read_assignment("jitter_chance=0")
    usual = classifier()
    assert torch.equal(classifier(jitter_chance=Augmentation().jitter_chance), usual)
    assert not torch.equal(classifier(**{name: value}), usual)
