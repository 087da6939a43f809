"""Listen to Qur'an recitation, find the place and compare it with the canonical text."""
