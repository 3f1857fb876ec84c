"""Where the files that live beside the package are."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries the checkout's top-level files inside the package.
PROJECT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent


def presets() -> Path:
    return Path(os.environ.get("PLAYGROUND_PRESETS") or PROJECT / "presets")
