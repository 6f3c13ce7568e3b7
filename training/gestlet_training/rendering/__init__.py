"""Draws people who gesture, and much that must not fire, from random numbers alone.

A `Script` says what a hand does. `scenes.film` gives it to an actor in a room and films that.

A point or a vector in a picture is a complex number x + iy, with y down. Multiplying by `1j` turns
it a quarter turn, and by `exp(1j * angle)` any angle. Grey levels run from 0 to 255.

Most ranges here only set how varied the pictures are. Wider ones carry over to more real scenes,
and take longer to learn. The shipped weights were trained with these values, and any change to
the order of the random draws changes what a seed renders.
"""
