"""`python -m gestlet` is the `gestlet` command."""

from gestlet.cli.main import main

main()
