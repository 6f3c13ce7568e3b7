"""Describes a few examples of each class in numbers, so that planning can compare the classes without training."""
