"""Every review that a server can open: the saved ones, and the drafts that are not saved yet."""

from dataclasses import dataclass

from quran_demo.reviews.drafts import Drafts
from quran_demo.reviews.format import Bundle, Fields
from quran_demo.reviews.store import Store


@dataclass(frozen=True)
class Library:
    saved: Store
    drafts: Drafts

    def editable(self, review_id: str, key: str) -> Store:
        """The store that holds the review, if the key is its own."""
        is_draft = self.drafts.has(review_id) and not self.saved.has(review_id)
        store = self.drafts if is_draft else self.saved
        store.authorize(review_id, key)
        self.drafts.touch(review_id)
        return store

    def save(self, review_id: str, key: str, with_audio: bool) -> None:
        """A draft becomes a saved review with the same id and key."""
        if self.editable(review_id, key) is self.drafts:
            bundle = self.drafts.bundle(self.drafts.open(review_id), with_audio)
            self.saved.put(review_id, bundle, key)
            self.drafts.delete(review_id)

    def unmarked(self, review_id: str, key: str, fields: Fields) -> Bundle:
        """The take alone, for a desk: whatever its owner marked must not pass for a teacher's."""
        store = self.editable(review_id, key)
        bundle = store.bundle(store.open(review_id), with_audio=True)
        return bundle.model_copy(update={"edits": [fields], "voices": {}})
