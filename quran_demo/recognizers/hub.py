"""A repository's files, from a folder, the hub's cache or the hub itself."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import huggingface_hub as hf
from huggingface_hub import errors
from huggingface_hub.utils.tqdm import tqdm

from quran_demo.errors import ModelError

Progress = Callable[[int, int], None]  # bytes done, bytes in all

_TOKENS_PAGE = "https://huggingface.co/settings/tokens"
_BAD_TOKEN = f"The hub does not accept the token. Set HF_TOKEN to one from {_TOKENS_PAGE}."


@dataclass(frozen=True)
class Source:
    repo: str
    folder: Path | None = None  # when given, the only place that is looked in
    progress: Progress | None = None

    @property
    def page(self) -> str:
        return f"https://huggingface.co/{self.repo}"

    def fetch(self, required: Sequence[str], optional: Sequence[str] = ()) -> dict[str, Path]:
        """The files by name. An optional file that the repository lacks is left out."""
        names = [*optional, *required]
        local = self._local(names)
        if len(local) == len(names):
            return local
        try:
            self._check_hub_is_usable([name for name in required if name not in local])
            sizes = self._sizes(names, optional)
        except ModelError:
            if local.keys() >= set(required):
                return local
            raise
        return self._download(sizes)

    def check(self, required: Sequence[str]) -> None:
        """Raise what `fetch` would, as far as that is known without the network."""
        local = self._local(required)
        if missing := [name for name in required if name not in local]:
            self._check_hub_is_usable(missing)

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """Blame a failure inside on the named file."""
        try:
            yield
        except Exception as error:  # each parser has its own errors, with no common base
            cure = (
                f"Replace it in {self.folder} with a fresh copy from {self.page}."
                if self.folder
                else f"Fetch it again: hf download {self.repo} {name} --force-download"
            )
            raise ModelError(
                f"{name} is damaged or is not the expected file ({first_line(error)}). {cure}"
            ) from error

    def _local(self, names: Sequence[str]) -> dict[str, Path]:
        if self.folder:
            # Repositories share file names, so each may have a subfolder of its own.
            own = self.folder / self.repo.partition("/")[2]
            root = own if own.is_dir() else self.folder
            return {name: root / name for name in names if (root / name).is_file()}
        cached = {name: hf.try_to_load_from_cache(self.repo, name) for name in names}
        return {name: Path(path) for name, path in cached.items() if isinstance(path, str)}

    def _check_hub_is_usable(self, missing: Sequence[str]) -> None:
        if self.folder:
            raise ModelError(
                f"QURAN_DEMO_MODEL_DIR ({self.folder}) does not hold {', '.join(missing)}. "
                f"Copy it there from {self.page}, or unset the variable to download it."
            )
        token = hf.get_token()
        if not token:
            raise ModelError(
                f"{self.repo} is gated and no Hugging Face token is set. Ask for access at "
                f"{self.page}, then set HF_TOKEN to a read token from {_TOKENS_PAGE}."
            )
        if not token.isascii():
            raise ModelError(_BAD_TOKEN)

    def _sizes(self, names: Sequence[str], optional: Sequence[str]) -> dict[str, int]:
        # Asked first because a download retries for half a minute and then hides the cause.
        sizes = {}
        for name in names:
            try:
                sizes[name] = hf.get_hf_file_metadata(hf.hf_hub_url(self.repo, name)).size or 0
            except errors.RemoteEntryNotFoundError as error:
                if name not in optional:
                    raise ModelError(
                        f"{self.repo} no longer holds {name}. See {self.page} for what "
                        "replaced it, or choose another model."
                    ) from error
            except errors.HfHubHTTPError as error:
                raise ModelError(self._refusal(error)) from error
            except Exception as error:  # its text can quote the token, so only its type is shown
                raise ModelError(
                    f"The Hugging Face hub cannot be reached ({type(error).__name__}) and "
                    f"{self.repo} is not in the cache. Check the network and HF_HUB_OFFLINE, "
                    "or put the files in a folder and set QURAN_DEMO_MODEL_DIR."
                ) from error
        return sizes

    def _refusal(self, error: errors.HfHubHTTPError) -> str:
        status, said = error.response.status_code, error.server_message or ""
        if status == 401:
            return _BAD_TOKEN
        if isinstance(error, errors.GatedRepoError):
            if "awaiting a review" in said:
                return (
                    f"Your request for {self.repo} is waiting for its authors' approval. "
                    f"Try again when {self.page} shows that it is granted."
                )
            if "rejected" in said:
                return f"The authors of {self.repo} declined your request. Ask them at {self.page}."
            return (
                f"The token's account has not accepted the terms of {self.repo}. "
                f"Sign in and ask for access at {self.page}."
            )
        if isinstance(error, errors.RepositoryNotFoundError):
            return f"{self.repo} was moved or made private. See {self.page}."
        if status == 403:
            return f"The token may not read gated repositories. Allow that at {_TOKENS_PAGE}."
        return f"The hub answered with error {status} for {self.repo}. Try again later."

    def _download(self, sizes: dict[str, int]) -> dict[str, Path]:
        report = self.progress or (lambda done, total: None)
        paths, done, total = {}, 0, sum(sizes.values())
        report(done, total)
        for name, size in sizes.items():
            bar = _bar(report, done, done + size, total)
            try:
                paths[name] = Path(hf.hf_hub_download(self.repo, name, tqdm_class=bar))
            except Exception as error:  # HTTP, Xet and the disk each have their own
                cause = getattr(error, "strerror", None) or type(error).__name__
                raise ModelError(
                    f"The download of {name} was cut short ({cause}). Check the network, and "
                    "that the hub's cache is writable and has room, then try again."
                ) from error
            done += size
            report(done, total)
        return paths


def _bar(report: Progress, start: int, end: int, total: int) -> type[Any]:
    """A silent progress bar, the only way in which huggingface_hub tells of its progress."""

    class Bar(tqdm):
        def __init__(self, **_: object) -> None:
            super().__init__(disable=True)  # type: ignore[no-untyped-call]
            self._done = start

        def update_transfer(self, count: int) -> None:
            self._done += count
            report(min(self._done, end), total)

        def set_transfer_postfix_str(self, text: str, refresh: bool) -> None:
            """Xet downloads give their speed here."""

    return Bar


def first_line(error: Exception) -> str:
    """A library's error, short enough to quote inside a sentence."""
    return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
