"""Models that turn samples into tokens."""
