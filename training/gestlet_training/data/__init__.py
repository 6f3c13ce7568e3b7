"""The user's files, read, cached and split for training."""
