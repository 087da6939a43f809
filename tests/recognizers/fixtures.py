"""Stand-ins for the gated models. pyproject.toml loads this as a plugin for every test."""

import hashlib
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

import pytest
from huggingface_hub import constants

from quran_demo import audio
from quran_demo.recognizers import catalogue
from tests.conftest import require
from tests.recognizers.standin_hub import TOKEN, Hub

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "quran-demo-tests"


def pytest_configure(config):
    config.addinivalue_line("markers", "real_weights: runs the gated models; only when named by -m")


def pytest_collection_modifyitems(config, items):
    if "real_weights" not in config.option.markexpr:
        items[:] = [item for item in items if not item.get_closest_marker("real_weights")]


@pytest.fixture(scope="session")
def zipformer_twin():
    """The twin's graph. It is slow to export, so it is kept until its generator changes."""
    generator = Path(__file__).with_name("zipformer_twin.py")
    graph = CACHE / f"zipformer-{hashlib.sha256(generator.read_bytes()).hexdigest()[:16]}.onnx"
    if not graph.exists():
        require(find_spec("zipformer"), "needs: pip install --no-deps zipformer==0.1.3")
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = graph.with_suffix(f".{os.getpid()}.onnx")
        subprocess.run([sys.executable, "-W", "ignore", generator, partial], check=True)
        partial.replace(graph)
    return graph


@pytest.fixture(scope="session")
def zipformer_dir(zipformer_twin, shared, tmp_path_factory):
    """A QURAN_DEMO_MODEL_DIR for zipformer-v3: random weights with the real tables."""
    folder = tmp_path_factory.mktemp("zipformer")
    (folder / "zipformer_p_arabic_v3.int8.onnx").symlink_to(zipformer_twin)
    for name in ("tokens.txt", "phoneme_units.json", "ordered_quran_phonemes.json"):
        (folder / name).symlink_to(shared / "models/zipformer" / name)
    return folder


@pytest.fixture(scope="session")
def fastconformer_dir(shared, tmp_path_factory):
    """A QURAN_DEMO_MODEL_DIR for the three FastConformers: random weights, heads, real tables."""
    from tests.recognizers.fastconformer_twin import write_repositories  # torch is slow to import

    folder = tmp_path_factory.mktemp("fastconformer")
    write_repositories(folder, shared / "models/fastconformer")
    return folder


@pytest.fixture(scope="session")
def basmalah(shared):
    """Five seconds of real recitation, of which there are recorded features."""
    return audio.read(shared / "models/golden/husary-1-1.wav")


@pytest.fixture
def no_access(monkeypatch, tmp_path):
    """A newcomer's machine: no token, no settings and an empty hub cache. Offline, too."""
    for name in list(os.environ):
        if name.startswith(("HF_", "HUGGING_FACE_", "QURAN_DEMO_")):
            monkeypatch.delenv(name)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "token"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(catalogue, "_loaded", {})


@pytest.fixture
def hub(no_access, monkeypatch):
    """An empty stand-in for the hub, and a token that it accepts."""
    with Hub() as server:
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        monkeypatch.delenv("QURAN_DEMO_MODEL_DIR", raising=False)
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
