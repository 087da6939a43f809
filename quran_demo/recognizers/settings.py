"""The environment's choices about how the gated models are loaded."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    folder: Path | None  # holds the hub's files under their own names, in place of the hub

    @classmethod
    def from_environment(cls) -> "Settings":
        folder = os.environ.get("QURAN_DEMO_MODEL_DIR")
        return cls(Path(folder).expanduser() if folder else None)
