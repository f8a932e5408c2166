"""Runs axpy.c on NumPy arrays, through ctypes.

Usage: python3 axpy.py [PREFIX/lib/libkiln.so.0]
"""
import ctypes
import os
import sys
from pathlib import Path

import numpy as np


class Arg(ctypes.Structure):
    _fields_ = [("kind", ctypes.c_uint32), ("reserved", ctypes.c_uint32),
                ("bits", ctypes.c_uint64), ("bytes", ctypes.c_uint64)]


class Param(ctypes.Structure):
    _fields_ = [("name", ctypes.c_char_p), ("value", Arg)]


class Grid(ctypes.Structure):
    _fields_ = [("blocks", ctypes.c_int64), ("items", ctypes.c_int64),
                ("threads", ctypes.c_int32), ("rest", ctypes.c_uint32 * 7)]


kiln = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libkiln.so.0")
kiln.kiln_last_error.restype = ctypes.c_char_p
kiln.kiln_arg_int.argtypes, kiln.kiln_arg_int.restype = [ctypes.c_int64], Arg
kiln.kiln_arg_pointer.argtypes, kiln.kiln_arg_pointer.restype = [ctypes.c_void_p], Arg
kiln.kiln_grid_items.argtypes, kiln.kiln_grid_items.restype = [ctypes.c_int64], Grid
kiln.kiln_param_float.argtypes = [ctypes.c_char_p, ctypes.c_double]
kiln.kiln_param_float.restype = Param


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(kiln.kiln_last_error().decode(errors="replace"))


def make(name: str, *arguments: object) -> ctypes.c_void_p:
    """Calls a function whose last argument receives a handle."""
    handle = ctypes.c_void_p()
    check(kiln[name](*arguments, ctypes.byref(handle)))
    return handle


# Kiln sees addresses only: arrays must be contiguous, and of the kernel's type.
x = np.array([1, 2, 3, 4], dtype=np.float32)
y = np.array([10, 20, 30, 40], dtype=np.float32)

device = make("kiln_device_open", b"host", None)  # its kernels work on the arrays in place
stream = make("kiln_stream_create", device)
source = os.fsencode(Path(__file__).with_name("axpy.c"))
program = make("kiln_program_from_file", device, source, None)
a = kiln.kiln_param_float(b"a", 0.5)
axpy = make("kiln_specialize", program, b"axpy", ctypes.byref(a), ctypes.c_size_t(1))

args = (Arg * 3)(kiln.kiln_arg_pointer(x.ctypes.data), kiln.kiln_arg_pointer(y.ctypes.data),
                 kiln.kiln_arg_int(y.size))
check(kiln.kiln_launch(stream, axpy, kiln.kiln_grid_items(y.size), args, ctypes.c_size_t(3)))
check(kiln.kiln_stream_sync(stream))
print(y.tolist())

kiln.kiln_kernel_destroy(axpy)
kiln.kiln_program_destroy(program)
kiln.kiln_stream_destroy(stream)
kiln.kiln_device_close(device)
