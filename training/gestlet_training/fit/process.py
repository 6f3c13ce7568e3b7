"""Sets this process up for training."""

import ctypes
import platform

import cv2


def tune_process() -> None:
    cv2.setNumThreads(0)  # its pictures here are too small to share out
    if platform.libc_ver()[0] == "glibc":
        # glibc returns each large tensor to the system, and faulting the pages in again costs a fifth of the time.
        for setting in (-1, -3):  # M_TRIM_THRESHOLD, M_MMAP_THRESHOLD
            ctypes.CDLL(None).mallopt(setting, 1 << 30)
