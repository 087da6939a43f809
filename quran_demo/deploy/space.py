"""A Space's repository: created if need be, and changed only if it is this app's."""

import hashlib
import json
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, SpaceInfo
from huggingface_hub.errors import RepositoryNotFoundError

from quran_demo.deploy.files import ENTRY
from quran_demo.deploy.refusals import DeployError, asking

MANIFEST = "quran-demo.json"  # the SHA-256 of each file that the last deployment wrote
_BLANK = {".gitattributes", "README.md"}  # what the hub puts in a new Space


def find_or_create(hub: HfApi, name: str) -> SpaceInfo:
    with asking(f"look up {name}"):
        try:
            return hub.space_info(name)
        except RepositoryNotFoundError:
            pass
    with asking(f"create the Space {name}"):
        hub.create_repo(name, repo_type="space", space_sdk="gradio")
        return hub.space_info(name)


def stale_files(hub: HfApi, space: SpaceInfo, files: dict[str, bytes]) -> list[str]:
    """What the last deployment wrote and this one does not. Others' work is refused."""
    with asking(f"read {space.id}"):
        present = set(hub.list_repo_files(space.id, repo_type="space", revision=space.sha))
        if MANIFEST not in present:
            if present <= _BLANK and space.sdk == "gradio":
                return []
            raise DeployError(
                f"{space.id} exists and was not made by this command, so it was left as it is."
                " Choose another name."
            )
        written: dict[str, str] = json.loads(_read(hub, space, MANIFEST))["files"]
        known = (written.get(ENTRY), _digest(files[ENTRY]))
        # A login is added there, and replacing it would open the Space to everyone.
        if ENTRY in present and _digest(_read(hub, space, ENTRY)) not in known:
            raise DeployError(
                f"{ENTRY} was edited in {space.id}, so nothing was changed. Deploy from a clone"
                f" whose {ENTRY} is the same, or delete the Space's to give up the edit."
            )
    return sorted(present & written.keys() - files.keys())


def upload(hub: HfApi, space: SpaceInfo, files: dict[str, bytes], stale: list[str]) -> None:
    """One commit, so that the Space never builds half of an update."""
    digests = {path: _digest(content) for path, content in files.items()}
    manifest = json.dumps({"files": digests}, indent=1, sort_keys=True).encode()
    added = [CommitOperationAdd(*file) for file in (files | {MANIFEST: manifest}).items()]
    with asking(f"upload to {space.id}"):
        hub.create_commit(
            space.id,
            [*added, *map(CommitOperationDelete, stale)],
            commit_message="Deploy quran-demo",
            repo_type="space",
            parent_commit=space.sha,  # the one that was checked
        )


def _read(hub: HfApi, space: SpaceInfo, path: str) -> bytes:
    with TemporaryDirectory() as folder:
        copy = hub.hf_hub_download(
            space.id, path, repo_type="space", revision=space.sha, local_dir=folder
        )
        return Path(copy).read_bytes()


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
