"""The verb `benchmark`: what a bundle costs, on this machine or on a device."""
