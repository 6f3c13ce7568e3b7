"""Runs the benchmark on another device, and brings the result back."""
