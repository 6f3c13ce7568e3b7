"""Turns clips into a checkpoint and a bundle."""

import os

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read when timm imports the hub's client
