"""Runs a command that cannot open vsock sockets, which no network namespace confines. For x86-64 Linux."""

import ctypes
import errno
import os
import socket
import struct
import sys

LOAD, IF_EQUAL, RETURN = 0x20, 0x15, 0x06
SYS_SOCKET, ALLOW, FAIL_WITH = 41, 0x7FFF0000, 0x00050000
NO_NEW_PRIVILEGES, SET_SECCOMP, FILTER = 38, 22, 2

rules = [
    (LOAD, 0, 0, 0),  # the system call's number
    (IF_EQUAL, 0, 3, SYS_SOCKET),
    (LOAD, 0, 0, 16),  # its first argument
    (IF_EQUAL, 0, 1, socket.AF_VSOCK),
    (RETURN, 0, 0, FAIL_WITH | errno.EAFNOSUPPORT),
    (RETURN, 0, 0, ALLOW),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
program = struct.pack("HP", len(rules), ctypes.addressof(code))
prctl, zero = ctypes.CDLL(None).prctl, ctypes.c_ulong(0)
if prctl(NO_NEW_PRIVILEGES, ctypes.c_ulong(1), zero, zero, zero) or prctl(
    SET_SECCOMP, ctypes.c_ulong(FILTER), program, zero, zero
):
    sys.exit("The filter could not be set, so the command was not run.")
os.execvp(sys.argv[1], sys.argv[1:])
