"""Where the files that live beside the package are."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

PACKAGE = Path(__file__).parent
# A wheel carries the checkout's top-level files inside the package.
PROJECT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
# Presets, lessons and their texts. Nothing else in that folder is ever published.
PRESET_SUFFIXES = (".json", ".toml", ".txt")


def presets() -> Path:
    return Path(os.environ.get("PLAYGROUND_PRESETS") or PROJECT / "presets")


def cache() -> Path:
    """For packages that are fetched once and kept."""
    return Path(os.environ.get("PLAYGROUND_CACHE") or Path.home() / ".cache" / "penalty-playground")


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """A scratch folder that becomes `folder` once it is full, so that no one finds it half made."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as parent:
        scratch = Path(parent) / folder.name
        scratch.mkdir()
        yield scratch
        if not folder.exists():
            scratch.rename(folder)
