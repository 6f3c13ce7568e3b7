"""Measures the published figures. It is not in the wheel."""
