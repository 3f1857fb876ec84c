"""How many threads torch gets, and keeping them to one team."""

import ctypes
import os
import sys
from pathlib import Path

import torch

_OMP_PAUSE_SOFT = 1
_pause = getattr(ctypes.CDLL(None), "omp_pause_resource_all", None) if sys.platform == "linux" else None


def granted_cores(quota_file: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """A container can see more cores than it may use, and threads beyond its quota only wait."""
    if cores := os.environ.get("CPU_CORES"):  # set by Hugging Face Spaces
        return max(1, int(float(cores)))
    quota, period = quota_file.read_text().split() if quota_file.exists() else ("max", "")
    available = torch.get_num_threads()
    return available if quota == "max" else max(1, min(available, int(quota) // int(period)))


def dismiss_workers() -> None:
    """Ends the calling thread's idle OpenMP workers; torch starts new ones when it needs them.

    Each thread that uses torch gets its own team. With more workers than cores, even idle ones,
    GNU OpenMP sleeps between operations instead of spinning, which halves a small model's speed.
    """
    if _pause:
        _pause(_OMP_PAUSE_SOFT)
