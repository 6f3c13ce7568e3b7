"""Other tools, measured in the same run as Gestlet: `python -m figures.peers`."""
