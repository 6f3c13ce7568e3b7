"""Measures a model on labelled data, for `train` and `evaluate` alike."""
