"""What can go wrong with stored reviews."""

from quran_demo.errors import QuranDemoError


class ReviewError(QuranDemoError):
    """A review or a change that cannot be accepted or read."""


class NotFoundError(ReviewError):
    def __init__(self) -> None:
        super().__init__("There is nothing at this link. It was deleted, or the link is cut short.")


class ForbiddenError(ReviewError):
    def __init__(self) -> None:
        super().__init__("This link can only view. Changes need the edit link.")


class FullError(ReviewError):
    """No room under the quota."""
