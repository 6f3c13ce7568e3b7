"""Turns clips into a checkpoint and a bundle."""
