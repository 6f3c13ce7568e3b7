"""Draws people who gesture, and much that must not fire, from random numbers alone."""
