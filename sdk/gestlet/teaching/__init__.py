"""Gestures that are taught from an example or three, with no training."""
