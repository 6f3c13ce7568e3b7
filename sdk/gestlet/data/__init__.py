"""Reads the files that users label: clip folders, events.csv and keypoint files."""
