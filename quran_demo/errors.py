"""Errors whose message is written for the user: it names the cause and, if any, the cure."""


class QuranDemoError(Exception):
    """Base of every error that is shown. One that a visitor can meet takes a `wording.message`."""


class AudioError(QuranDemoError):
    """A file that cannot be read as a recording."""


class ModelError(QuranDemoError):
    """A model that cannot be fetched or loaded."""


class PassageError(QuranDemoError):
    """Text that does not name a passage of the Qur'an."""
