"""Builds the bundle `starter-hands`."""
