"""Where a scene gets its room, and its people their heads, shirts and hands."""

from collections.abc import Callable

from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.rendering import sprites, textures
from gestlet_training.rendering.sprites import Sprite

MIN_SHIRT_CONTRAST = 25
"""In grey levels, so that a hand shows before the chest."""


class Props:
    """Draws them all. The recipes have a subclass that takes some from photos."""

    def room(self, rng: Generator) -> Array:
        return textures.room(rng)

    def upper_body(self, rng: Generator, tone: float) -> tuple[Array, Sprite, Sprite]:
        """Return the cloth of a shirt, a torso that wears it, and a head whose skin has that `tone`."""
        shirt = textures.cloth(rng, *sprites.TORSO_SIZE)
        while abs(shirt.mean() - tone) < MIN_SHIRT_CONTRAST:
            shirt = textures.cloth(rng, *sprites.TORSO_SIZE)
        return shirt, sprites.torso(rng, shirt), sprites.head(rng, tone)

    def hand(self, seed: int, tone: float, drawn: Callable[[], Sprite], *, forearm: bool) -> Sprite:
        """Return a hand whose shape does not matter."""
        return drawn()


DRAWN = Props()
