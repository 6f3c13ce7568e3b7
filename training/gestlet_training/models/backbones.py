"""Any 2D image network, as a map of features with a first layer that takes stacked frames."""

from collections.abc import Sequence

import timm
import torch
from torch import Tensor, nn

from gestlet.errors import InputError

INCEPTION = "inception-v1"
# torchvision's Inception weights were learned on pixels from -1 to 1.
_INCEPTION_STATISTICS = {"mean": (0.5, 0.5, 0.5), "std": (0.5, 0.5, 0.5)}


def image_network(name: str, *, imagenet: bool, size: int = 224) -> nn.Module:
    """Return a network without its classifier. With `imagenet`, its weights are downloaded, once."""
    if name != INCEPTION and not timm.is_model(name):
        raise InputError(f"The backbone {name!r} is unknown. Use {INCEPTION}, or a name from timm.list_models().")
    try:
        if name == INCEPTION:
            return _inception(imagenet=imagenet)
        has_fixed_size = getattr(timm.get_pretrained_cfg(name), "fixed_input_size", False)
        options = {"img_size": size} if has_fixed_size else {}
        network: nn.Module = timm.create_model(name, pretrained=imagenet, num_classes=0, **options)
    except Exception as error:  # the hubs' clients share no narrower base class
        reason = str(error).strip().splitlines()[0][:200]
        raise InputError(
            f"The backbone {name} cannot be loaded ({reason}). "
            "Check its name and the connection, or add --start-from scratch."
        ) from error
    return network


def _inception(*, imagenet: bool) -> nn.Module:
    from torchvision.models import googlenet

    network = googlenet(weights="DEFAULT") if imagenet else googlenet(aux_logits=False, init_weights=False)
    layers = [layer for name, layer in network.named_children() if name.startswith(("conv", "maxpool", "inception"))]
    return nn.Sequential(*layers)


class Backbone(nn.Module):
    """Pictures [N, C, S, S] to features [N, `width`, h, w]."""

    def __init__(self, name: str, size: int, *, imagenet: bool) -> None:
        super().__init__()
        self.network = image_network(name, imagenet=imagenet, size=size).eval()
        self.size = size
        config = getattr(self.network, "pretrained_cfg", _INCEPTION_STATISTICS)
        self.statistics: tuple[Sequence[float], Sequence[float]] = config["mean"], config["std"]
        self._first_layer_names = [
            layer_name
            for layer_name, layer in self.network.named_modules()
            if isinstance(layer, nn.Conv2d) and layer.in_channels == 3
        ]
        try:
            features = self(torch.zeros(1, 3, size, size))
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"The backbone {name} cannot read a size of {size} ({error}). Choose another.") from error
        if not self._first_layer_names:
            raise InputError(f"The backbone {name} does not start with a convolution. Choose another.")
        self.width = features.shape[1]
        self._remove_unused_layers(features)
        self.train()

    def _remove_unused_layers(self, features: Tensor) -> None:
        """Remove what only the ImageNet classifier used: the layers that get no gradient."""
        features.sum().backward()
        for name, layer in self.network.named_children():
            weights = list(layer.parameters())
            if weights and all(weight.grad is None for weight in weights):
                setattr(self.network, name, nn.Identity())
        self.zero_grad()

    def forward(self, pictures: Tensor) -> Tensor:
        features: Tensor = getattr(self.network, "forward_features", self.network)(pictures)
        if features.ndim == 3:  # a Transformer's tokens
            return features.transpose(1, 2)[..., None]
        if getattr(self.network, "output_fmt", "") == "NHWC":
            return features.permute(0, 3, 1, 2)
        return features

    @property
    def first_layer(self) -> nn.Module:
        return self.network.get_submodule(self._first_layer_names[0])

    def stack(self, counts: Sequence[int], channels: int, how: str = "repeat") -> None:
        """Let the first layer take hyperframes of `counts` frames side by side, each frame of `channels`.

        `how` is a value of `Design.first_layer`.
        """
        shares = torch.cat([_frame_shares(count, how) for count in counts])
        for name in self._first_layer_names:
            layer = self.network.get_submodule(name)
            assert isinstance(layer, nn.Conv2d)
            filters = layer.weight.data
            if channels != 3:  # each channel gets an equal part of the filters' answer to grey
                filters = filters.sum(1, keepdim=True).repeat(1, channels, 1, 1) / channels
            layer.weight = nn.Parameter(torch.cat([filters * share for share in shares], 1))
            layer.in_channels = layer.weight.shape[1]
            if how == "random":
                nn.init.kaiming_normal_(layer.weight, mode="fan_out")


def _frame_shares(count: int, how: str) -> Tensor:
    """Return each frame's share of the filters. They add up to 1, so a still video reads as before."""
    if how == "first-frame":
        return torch.eye(count)[0]
    return torch.ones(count) / count
