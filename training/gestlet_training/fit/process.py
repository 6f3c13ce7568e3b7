"""Sets up this process and its device for training."""

import contextlib
import ctypes
import platform

import cv2
import torch

# The names and numbers are those of glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_KEPT_BYTES = 2**30  # more than a tensor of an ordinary training takes


def tune_process() -> None:
    cv2.setNumThreads(0)  # its pictures here are too small to share out
    if platform.libc_ver()[0] == "glibc":
        # glibc returns each large tensor to the system, and faulting the pages in again costs a
        # fifth of the time.
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_TRIM_THRESHOLD, _KEPT_BYTES)
        libc.mallopt(_M_MMAP_THRESHOLD, _KEPT_BYTES)


def new_tensors_on(device: torch.device) -> contextlib.AbstractContextManager[object]:
    """Within it, tensors that are made without a device are made on this one."""
    if device.type == "cpu":
        return contextlib.nullcontext()  # they are anyway, and torch's context slows every call
    return device
