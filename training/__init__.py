"""The recipe for the built-in model. See docs/training.md."""
