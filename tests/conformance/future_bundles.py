"""Bundles as a later Gestlet might write them, which every host must run as it runs today's."""

import json
import shutil

import onnx

from gestlet.bundle import sha256

SHUFFLED_OUTPUTS = ["extra", "next_past", "clip_scores", "ago_s", "scores"]
"""No output is in its usual place. The two kinds of scores have one shape, so a mix-up is silent."""

# These map names to entries, so a new key there is a new entry and not a new field.
_MAPS = ("formats", "files", "tools")
_UNKNOWN = {"later_number": 1.5, "later_null": None, "later_object": {"items": [1, "two", {}]}}


def edit_manifest(bundle, edit):
    path = bundle / "manifest.json"
    manifest = json.loads(path.read_text(encoding="utf-8"))
    edit(manifest)
    path.write_text(json.dumps(manifest), encoding="utf-8")


def with_unknown_keys(source, folder):
    """A copy whose manifest has unknown keys at every depth."""
    bundle = shutil.copytree(source, folder / "unknown-keys.gestlet")
    edit_manifest(bundle, _add_unknown_keys)
    return bundle


def _add_unknown_keys(values, is_map=False):
    for key, inner in values.items():
        if isinstance(inner, dict):
            _add_unknown_keys(inner, is_map=key in _MAPS)
    if not is_map:
        values.update(_UNKNOWN)


def with_shuffled_outputs(source, folder):
    """A copy whose ONNX graph has one more output, and another order."""
    bundle = shutil.copytree(source, folder / "shuffled.gestlet")
    model = onnx.load(bundle / "model.onnx")
    graph = model.graph
    graph.node.append(onnx.helper.make_node("Neg", ["scores"], ["extra"]))
    outputs = {output.name: output for output in graph.output}
    outputs["extra"] = onnx.helper.make_value_info("extra", outputs["scores"].type)
    graph.ClearField("output")
    graph.output.extend(outputs[name] for name in SHUFFLED_OUTPUTS)
    onnx.save(model, bundle / "model.onnx")

    def record(manifest):
        manifest["outputs"] = SHUFFLED_OUTPUTS
        manifest["files"]["model.onnx"] = sha256(bundle / "model.onnx")

    edit_manifest(bundle, record)
    return bundle
