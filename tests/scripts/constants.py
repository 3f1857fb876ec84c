"""Writes the page's constants to a file, for the scripts' tests to start from."""

import json
import sys
from pathlib import Path

from playground.viewer.constants import constants

if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(constants(["small", "large", "broken"])))
