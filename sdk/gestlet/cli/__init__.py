"""The `gestlet` command."""
