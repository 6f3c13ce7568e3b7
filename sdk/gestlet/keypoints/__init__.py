"""Keypoints from any tracker or file, in the form that a model reads."""
