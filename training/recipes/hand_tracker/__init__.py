"""Trains and exports the hand tracker that ships in `gestlet.tracking`. docs/development.md gives the commands."""
