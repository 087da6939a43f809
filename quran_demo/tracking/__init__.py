"""Locate, follow and judge. Knows tokens and words, not audio and not Gradio."""
