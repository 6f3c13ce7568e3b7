"""Rebuilds the weights that ship in the package, from ImageNet weights and rendered motion alone."""
