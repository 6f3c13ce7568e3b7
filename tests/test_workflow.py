"""`gestlet.train`, `evaluate` and `export` from Python, and data that comes divided into parts."""

import json
import sys
from types import ModuleType

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import gestlet
import made
from gestlet.data.splits import folder_to_evaluate, list_splits
from performer import example, movement
from support import ROOT, gestlet_json


def divided(root, *parts, label="left"):
    for seed, part in enumerate(parts):
        example(root / part, label, movement("left"), seed)
    return root


def test_the_parts_are_found_by_their_usual_names(tmp_path):
    splits = list_splits(divided(tmp_path, "Train", "valid", "test"))
    parts = [[item.path.parts[-3] for item in items] for items in (splits.train, splits.val, splits.test)]
    assert parts == [["Train"], ["valid"], ["test"]] and folder_to_evaluate(tmp_path) == tmp_path / "test"


def test_gestures_may_be_named_train_and_test(tmp_path):
    for label in ("train", "test"):
        example(tmp_path, label, movement("left"))
    splits = list_splits(tmp_path)
    assert [item.label for item in splits.train] == ["test", "train"] and not splits.test
    assert folder_to_evaluate(tmp_path) == tmp_path


@pytest.mark.parametrize(("parts", "message"), [(["val", "valid"], "the same part"), (["more"], "no such part")])
def test_a_folder_whose_role_is_unclear_is_refused(tmp_path, parts, message):
    with pytest.raises(gestlet.InputError, match=message):
        list_splits(divided(tmp_path, "train", *parts))


def test_a_gesture_that_only_the_test_part_has_is_refused_before_training(tmp_path):
    data = divided(divided(tmp_path / "data", "train"), "test", label="lift")
    with pytest.raises(gestlet.InputError, match="'lift', which the training data lacks"):
        gestlet.train(data, tmp_path / "x.gestlet")


def test_a_misspelt_setting_or_format_is_named(tmp_path):
    with pytest.raises(gestlet.InputError, match="Did you mean epochs"):
        gestlet.train(tmp_path, tmp_path / "x.gestlet", epoch=1)
    with pytest.raises(gestlet.InputError, match="tflite"):
        gestlet.export(tmp_path, tmp_path / "x.gestlet", to=["tflite"])


def test_evaluate_gives_what_the_command_prints(tmp_path, capsys):
    data = divided(tmp_path / "data", "train", "test")
    result = gestlet.evaluate("starter-hands", str(data), report=tmp_path / "a.html", quiet=True)
    assert capsys.readouterr() == ("", "")
    printed = gestlet_json("evaluate", "starter-hands", data / "test", "--report", tmp_path / "b.html")
    assert result.figures.items() <= printed.items() and result.confusion == printed["confusion"]
    assert result.per_person.keys() == {"p1"} and result.figures["detection_rate"] == 1
    assert result._repr_html_().count("<") == 2  # the page is escaped inside its frame


@pytest.mark.slow
def test_the_example_notebook_runs(tmp_path, monkeypatch):
    for part, people, first_seed in (("train", 3, 100), ("val", 1, 200), ("test", 1, 300)):
        made.keypoint_folder(tmp_path / "my-gestures" / part, people, 2, first_seed)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setitem(sys.modules, "ipykernel", ModuleType("ipykernel"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # the shell puts its own there
    cells = json.loads((ROOT / "docs/notebook.ipynb").read_text())["cells"]
    shell = InteractiveShell.instance()
    results = []
    try:
        with capture_output() as captured:
            for cell in filter(lambda cell: cell["cell_type"] == "code", cells):
                done = shell.run_cell("".join(cell["source"]))
                done.raise_error()
                results.append(shell.display_formatter.format(done.result)[0])
                if "parameters" in cell["metadata"].get("tags", ()):
                    shell.user_ns["settings"] = {"epochs": 30, "precision": "float"}
    finally:
        InteractiveShell.clear_instance()
    shown = [data.get("text/html", "") for data in (*results, *(output.data for output in captured.outputs))]
    assert sum(page.startswith("<iframe") for page in shown) == 2 and any("<progress" in page for page in shown)
    trained, evaluation = shell.user_ns["trained"], shell.user_ns["evaluation"]
    assert trained.test == evaluation.figures and trained.test["clips"] == 6 and trained.test["accuracy"] >= 5 / 6
    assert trained.check["gestures"] == 18  # neither `val` nor `test` was trained on
