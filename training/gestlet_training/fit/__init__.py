"""Fits a network: first weights, targets, loss, optimiser and the loop."""
