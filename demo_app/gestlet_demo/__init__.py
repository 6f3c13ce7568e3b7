"""The first ten minutes: a live demo of the starter model, and a recorder for your own gestures."""
