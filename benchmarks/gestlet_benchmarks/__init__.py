"""Measures bundles: accuracy, events and cost, alone and beside their peers."""
