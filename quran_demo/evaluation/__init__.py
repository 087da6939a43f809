"""Accuracy measures, as defined in docs/accuracy.md."""
