"""The parts of the video models, with random weights."""

import copy

import numpy as np
import pytest
import torch

from gestlet import InputError
from gestlet.clips import window_times
from gestlet.data.spans import Span
from gestlet.sources.flow import STILL, levels_per_pixel, with_flow
from gestlet_training.data.takes import Take
from gestlet_training.models.backbones import Backbone
from gestlet_training.models.default.motion_planes import MotionPlanes
from gestlet_training.models.default.traces import CHANNELS, Traces
from gestlet_training.models.design import PRESETS
from gestlet_training.models.reference.hyperframes import TemporalAttention
from gestlet_training.models.reference.inflation import Inflated
from gestlet_training.models.reference.planes import Planes
from gestlet_training.models.table import MODELS
from gestlet_training.plan.timing import blueprint_for, span_s, timing_note
from gestlet_training.rendering import textures
from gestlet_training.settings import from_values

TINY = {"backbone": "test_resnet", "size": 32}


def planned(model, duration_s=2.0, **values):
    design = from_values(values).design_for(model)
    takes = [Take(item=None, digest="", open=None, duration_s=duration_s, spans=(Span("a", 0, duration_s),))]
    return blueprint_for(model, design, takes, MODELS[model].video_input(design), 3)


def built(model, **values):
    torch.manual_seed(0)
    plan = planned(model, **values)
    network = MODELS[model].build(plan).eval().requires_grad_(False)
    return network, torch.randint(1, 256, (2, *plan.spec.blank(plan.timing.frames).shape), dtype=torch.uint8)


@pytest.mark.parametrize(
    "name",
    ["inception-v1", "resnet18", "mobilenetv4_conv_small", "tf_efficientnet_b0", "convnext_atto", "resnetblur18"],
)
def test_an_inflated_network_sees_a_still_video_as_the_2d_one_sees_its_picture(name):
    torch.manual_seed(0)
    flat, pictures = Backbone(name, 64, imagenet=False), torch.randn(2, 3, 64, 64)
    with torch.no_grad():
        for weight in flat.parameters():  # some residual branches start as zeros, and would go untested
            weight += 0.3 * (weight.ndim == 1) * torch.rand_like(weight)
        deep = Inflated(copy.deepcopy(flat)).eval()
        expected, got = flat.eval()(pictures), deep(pictures[:, None].expand(-1, 24, -1, -1, -1))
        moving = deep(torch.cat([pictures[:, None].expand(-1, 23, -1, -1, -1), pictures.flip(0)[:, None]], 1))
    assert got.shape[1] == 3
    assert (got - expected[:, None]).abs().max() < 1e-3 * expected.abs().max()  # at the clip's ends too
    assert not torch.equal(moving, got)


def test_inflated_filters_are_cubes_and_the_first_two_pools_leave_time_alone():
    deep, frames = Inflated(Backbone("inception-v1", 64, imagenet=False)).eval(), []
    for layer in deep.backbone.network:
        layer.register_forward_hook(lambda _, __, out: frames.append(len(out)))
    deep(torch.zeros(1, 16, 3, 64, 64))
    assert frames == [8] * 7 + [4] * 6 + [2] * 3
    assert {layer.kernel_size for layer in deep.modules() if isinstance(layer, torch.nn.Conv3d)} == {
        (side,) * 3 for side in (1, 3, 7)
    }


@pytest.mark.parametrize(("how", "seen"), [("repeat", "mean"), ("first-frame", "first"), ("random", None)])
def test_the_first_layer_starts_as_named(how, seen):
    flat, frames = Backbone("test_resnet", 32, imagenet=False).eval(), torch.randn(1, 4, 3, 32, 32)
    stacked = copy.deepcopy(flat)
    stacked.stack([4], 3, how)
    got = stacked.first_layer(frames.flatten(1, 2))
    pictures = {"mean": frames.mean(1), "first": frames[:, 0]}
    assert [key for key, one in pictures.items() if torch.allclose(got, flat.first_layer(one), atol=1e-5)] == [
        seen
    ] * bool(seen)


@pytest.mark.parametrize(("planes", "channels"), [("rgb", 15), ("grey", 5), ("difference", 4)])
def test_each_input_has_its_channels(planes, channels):
    network, noise = built("hyperframe", planes=planes, frames=5, **TINY)
    assert network.first_layers()[0][0].in_channels == channels and network.encode(noise).shape == (2, 8)


@pytest.mark.parametrize("backbone", ["test_vit", "test_efficientnet", "inception-v1"])
def test_any_backbone_takes_hyperframes(backbone):
    network, noise = built("hyperframe", backbone=backbone, size=64, attention=True)
    assert network.encode(noise).isfinite().all()


def test_an_unknown_backbone_is_named():
    with pytest.raises(InputError, match="'hf-hub:x/y' is unknown"):
        built("hyperframe", backbone="hf-hub:x/y")


def test_windows_are_the_mean_of_each_alone():
    (three, noise), one = (built("hyperframe", windows=count, interval_s=0.1, **TINY) for count in (3, 1))
    alone = [one[0].encode(noise[:, window])[:, :3].softmax(1) for window in three.windows]
    assert [window.start for window in three.windows] == [0, 5, 10]
    assert torch.allclose(three.encode(noise)[:, :3].softmax(1), sum(alone) / 3, atol=1e-6)


def test_a_short_clip_is_padded_with_its_centre_frame_or_masked():
    offsets_s = np.arange(-3, 4) / 10
    assert window_times((0, 0.3), 0.3, offsets_s, 1, "centre") == pytest.approx([0, 0.1, 0.15, 0.15, 0.15, 0.2, 0.3])
    masked = window_times((0, 0.3), 0.3, offsets_s, 1, "mask")
    assert masked == pytest.approx([np.nan, np.nan, 0.05, 0.15, 0.25, np.nan, np.nan], nan_ok=True)
    assert window_times((0, 0.2), 2, offsets_s, 1, "mask") == pytest.approx(offsets_s + 0.3)


@pytest.mark.parametrize(("kind", "expected"), [("grey", [0, 1, 1, 0]), ("difference", [0, 1, 0])])
def test_masked_frames_give_the_network_nothing(kind, expected):
    frames = torch.randint(1, 256, (1, 4, 8, 8)) * torch.tensor([0, 1, 1, 0])[:, None, None]
    assert Planes(kind, masked=True)(frames).flatten(2).any(2)[0].tolist() == expected


def test_measured_statistics_standardise_the_data():
    planes, frames = Planes("rgb"), torch.randint(0, 60, (3, 4, 8, 8, 3))
    planes.measure(frames)
    assert torch.std_mean(planes(frames)) == pytest.approx((1, 0), abs=0.01)


def test_temporal_attention_gates_each_channel():
    maps = torch.rand(1, 64, 3, 3) + 1
    gates = TemporalAttention(64)(maps) / maps
    assert gates.std((2, 3)).max() < 1e-6 and 0 < gates.min() < gates.max() < 1
    assert [TemporalAttention(width).gate[0].out_features for width in (64, 512)] == [32, 64]


def test_both_fusions_join_both_scales():
    (joined, noise), (weighted, _) = (built("multi-scale", fusion=name, **TINY) for name in ("concat", "weighted"))
    long, short = joined.branches["frames"](noise).chunk(2, 1)
    assert torch.allclose(weighted.branches["frames"](noise), (long + short) / 2, atol=1e-6)
    noise[:, [0, 5, 10, 15]] = 9
    changed = joined.branches["frames"](noise).chunk(2, 1)
    assert (torch.equal(changed[0], long), torch.equal(changed[1], short)) == (False, True)


def test_c3d_has_eight_convolutions_five_pools_and_two_dense_layers():
    branch = built("c3d", width=1 / 16)[0].branches["rgb"]
    kinds = [type(layer).__name__ for layer in branch.modules()]
    assert [kinds.count(kind) for kind in ("Conv3d", "MaxPool3d", "Linear")] == [8, 5, 2]


def test_two_streams_learn_apart_and_answer_together():
    network, noise = built("two-stream", windows=1, **TINY)
    assert [layer.in_channels for layer, _ in network.first_layers()] == [3, 20]
    each = [network.readout[name](branch(noise))[:, :3].softmax(1) for name, branch in network.branches.items()]
    assert torch.allclose(network.encode(noise)[:, :3].softmax(1), sum(each) / 2, atol=1e-6)
    assert network.read(network.train().encode(noise), [1, 1]).rows.tolist() == [0, 1, 0, 1]


def test_flow_tells_how_far_the_picture_moved():
    room = textures.clouds(np.random.default_rng(0), 90, 90, 6) * 40 + 128
    ticks = np.stack([room[10:74, 10:74], room[12:76, 7:71]]).clip(0, 255).astype(np.uint8)[..., None].repeat(3, 3)
    moves = (np.median(with_flow(ticks)[..., 3:], (1, 2)) - STILL) / levels_per_pixel(64)
    assert moves.ravel() == pytest.approx([0, 0, 3, -2], abs=0.2)


@pytest.mark.parametrize("steadied", [False, True])
def test_the_default_encoder_trains_on_the_planes_that_it_runs_on(steadied):
    planes, frames = MotionPlanes(steadied=steadied), torch.randint(200, (2, 4, 160, 160), dtype=torch.uint8)
    assert torch.allclose(
        planes.for_training(frames) ** 2, planes(frames.float()) ** 2, atol=0.501 if steadied else 1e-3
    )


def test_bands_of_light_leave_hardly_a_difference():
    room = torch.randint(60, 200, (160, 160)).float()
    gains = 1 + 0.2 * torch.sin(torch.arange(160.0)[:, None] / 6 + torch.arange(4.0)[:, None, None] * 2)
    before, after = (MotionPlanes(steadied=steadied)((room * gains)[None])[0, :3] ** 2 for steadied in (False, True))
    assert after.mean() < before.mean() / 10


def test_traces_are_the_same_for_whole_streams_as_step_by_step():
    traces, maps = Traces(8).eval(), torch.randn(12, 8, 5, 5)
    blank = torch.zeros(1, CHANNELS, 25)
    beginning, past = traces(maps[:3], blank)
    stepped = torch.cat([beginning, traces(maps[3:7], past)[0], traces(maps[7:11], blank)[0]])
    assert torch.allclose(traces.of_streams(maps, [7, 4])[:11], stepped, atol=1e-5)


@pytest.mark.parametrize("duration_s", [0.3, 1, 3, 8, 20])
@pytest.mark.parametrize("model", ["hyperframe", "multi-scale", "c3d", "two-stream", "fused-two-stream"])
def test_a_window_covers_the_gesture(model, duration_s):
    assert span_s(planned(model, duration_s)) >= 0.7 * duration_s


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_keeps_its_shape_and_says_when_that_is_too_short(preset):
    plan, shape = planned("hyperframe", 3, preset=preset), PRESETS[preset]
    assert (plan.spec.size, plan.timing.frames, plan.timing.interval_s) == (
        shape["size"],
        shape["frames"],
        shape["interval_s"],
    )
    assert "does not cover" in timing_note("hyperframe", plan)
