"""The trackers' networks and geometry as torch modules, and their export."""
