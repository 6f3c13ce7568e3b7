"""Any 2D image network, as a map of features with a first layer that takes stacked frames."""

from collections.abc import Sequence

import timm
import torch
from torch import Tensor, nn

from gestlet.errors import InputError

INCEPTION = "inception-v1"


def image_network(name: str, *, imagenet: bool, size: int = 224) -> nn.Module:
    """With `imagenet`, its weights are downloaded, once."""
    if name != INCEPTION and not timm.is_model(name):
        raise InputError(f"The backbone {name!r} is unknown. Use {INCEPTION}, or a name from timm.list_models().")
    try:
        if name == INCEPTION:
            return _inception(imagenet=imagenet)
        fixed = {"img_size": size} if getattr(timm.get_pretrained_cfg(name), "fixed_input_size", False) else {}
        network: nn.Module = timm.create_model(name, pretrained=imagenet, num_classes=0, **fixed)
    except Exception as error:  # the hubs' clients share no narrower base class
        raise InputError(
            f"The backbone {name} cannot be loaded ({str(error).strip().splitlines()[0][:200]}). Check its name and "
            "the connection, or add --start-from scratch."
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
        self.network, self.size = image_network(name, imagenet=imagenet, size=size).eval(), size
        # torchvision's Inception weights were learned on pixels from -1 to 1.
        facts = getattr(self.network, "pretrained_cfg", {"mean": (0.5,) * 3, "std": (0.5,) * 3})
        self.statistics: tuple[Sequence[float], Sequence[float]] = facts["mean"], facts["std"]
        self._first = [name for name, layer in self.network.named_modules() if getattr(layer, "in_channels", 0) == 3]
        self._first = [name for name in self._first if isinstance(self.network.get_submodule(name), nn.Conv2d)]
        try:
            features = self(torch.zeros(1, 3, size, size))
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"The backbone {name} cannot read a size of {size} ({error}). Choose another.") from error
        if not self._first:
            raise InputError(f"The backbone {name} does not start with a convolution. Choose another.")
        self.width = features.shape[1]
        features.sum().backward()
        for part, layer in self.network.named_children():  # what only the ImageNet classifier used
            if {weight.grad is None for weight in layer.parameters()} == {True}:
                setattr(self.network, part, nn.Identity())
        self.zero_grad()
        self.train()

    def forward(self, pictures: Tensor) -> Tensor:
        features: Tensor = getattr(self.network, "forward_features", self.network)(pictures)
        if features.ndim == 3:  # a Transformer's tokens
            return features.transpose(1, 2)[..., None]
        return features.permute(0, 3, 1, 2) if getattr(self.network, "output_fmt", "") == "NHWC" else features

    @property
    def first_layer(self) -> nn.Module:
        return self.network.get_submodule(self._first[0])

    def stack(self, counts: Sequence[int], channels: int, how: str = "repeat") -> None:
        """Let the first layer take hyperframes of `counts` frames side by side, each frame of `channels`."""
        for layer in map(self.network.get_submodule, self._first):
            assert isinstance(layer, nn.Conv2d)
            one = layer.weight.data
            one = one if channels == 3 else one.sum(1, keepdim=True).repeat(1, channels, 1, 1) / channels
            shares = [torch.eye(count)[0] if how == "first-frame" else torch.ones(count) / count for count in counts]
            layer.weight = nn.Parameter(torch.cat([one * share for share in torch.cat(shares)], 1))
            layer.in_channels = layer.weight.shape[1]
            if how == "random":
                nn.init.kaiming_normal_(layer.weight, mode="fan_out")
