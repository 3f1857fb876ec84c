"""Where the files that live beside the package are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries the checkout's top-level files inside the package.
PROJECT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent
PRESETS = PROJECT / "presets"
