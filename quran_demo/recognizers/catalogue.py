"""Every model by name, each loaded once per process."""

import os
from dataclasses import dataclass
from threading import Lock
from typing import Any

from quran_demo.errors import ModelError
from quran_demo.recognizers import builtin, zipformer
from quran_demo.recognizers.base import Family, Model
from quran_demo.recognizers.hub import Progress, Source
from quran_demo.recognizers.settings import Settings


@dataclass(frozen=True)
class Entry:
    name: str
    family: Family
    repo: str | None  # on the Hugging Face hub; None for the model that comes with the app
    streaming: bool
    graph: str


_V3 = "Quran-Lab/zipformer_p-arabic-v3"

PREFERRED = "zipformer-v3"
CATALOGUE = {
    entry.name: entry
    for entry in (
        Entry(PREFERRED, "zipformer", _V3, True, "zipformer_p_arabic_v3.int8.onnx"),
        Entry("builtin", "builtin", None, True, builtin.GRAPH.name),
    )
}

_locks = {name: Lock() for name in CATALOGUE}
_loaded: dict[tuple[str, Settings], Model[Any]] = {}


def find(name: str) -> Entry:
    if name not in CATALOGUE:
        raise ModelError(f"There is no model named {name!r}. Choose from {', '.join(CATALOGUE)}.")
    return CATALOGUE[name]


def load(name: str, progress: Progress | None = None) -> Model[Any]:
    """The named model, warmed up. It never falls back, and a failure is tried again next time."""
    entry, settings = find(name), Settings.from_environment()
    with _locks[name]:
        if (name, settings) not in _loaded:
            _loaded[name, settings] = _build(entry, settings, progress)
        return _loaded[name, settings]


def load_default(progress: Progress | None = None) -> tuple[Model[Any], str | None]:
    """The model to start with and, if it is the fallback, why the preferred one is not."""
    if name := os.environ.get("QURAN_DEMO_MODEL"):
        return load(name, progress), None
    try:
        return load(PREFERRED, progress), None
    except ModelError as error:
        return load("builtin"), str(error)


def unavailable(name: str) -> str | None:
    """Why the model will not load, if that is known without the network. It returns at once."""
    entry = find(name)
    try:
        if entry.repo:
            Source(entry.repo, Settings.from_environment().folder).check([entry.graph])
    except ModelError as error:
        return str(error)
    return None


def _build(entry: Entry, settings: Settings, progress: Progress | None) -> Model[Any]:
    if entry.repo is None:
        return builtin.load()
    return zipformer.load(entry.name, entry.graph, Source(entry.repo, settings.folder, progress))
