"""Well-known architectures, to compare the default models with."""
