"""The checksum that follows the end of a results file. src/store/seal.cpp writes it."""

import os
from functools import lru_cache
from typing import BinaryIO

import xxhash

MARK = b"mlpsweep"
SEAL_BYTES = len(MARK) + 16
BLOCK_BYTES = 1 << 18

HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
# For each version of HDF5's superblock: where the size of an address is, and the first address.
SUPERBLOCKS = {0: (13, 24), 1: (13, 28), 2: (9, 12), 3: (9, 12)}


def is_damaged(path: str | os.PathLike[str]) -> bool:
    """Whether the file's checksum is wrong, or is itself damaged.

    A file that another program has edited has no checksum, since HDF5 cuts off what follows its
    own end. Such a file passes.
    """
    found = os.stat(path)
    return _is_damaged(os.fspath(path), (found.st_ino, found.st_size, found.st_ctime_ns))


@lru_cache(maxsize=256)  # A report opens one file for each of its figures.
def _is_damaged(path: str, _version: tuple[int, ...]) -> bool:
    with open(path, "rb") as file:
        size = file.seek(0, os.SEEK_END)
        length = file.seek(max(0, size - SEAL_BYTES))
        seal = file.read()
        if seal.startswith(MARK):
            return seal != _seal_of(file, length)
        return size > _end_of_hdf5(file, size)


def _seal_of(file: BinaryIO, length: int) -> bytes:
    file.seek(0)
    digest = 0
    for done in range(0, length, BLOCK_BYTES):
        digest = xxhash.xxh3_64_intdigest(file.read(min(BLOCK_BYTES, length - done)), digest)
    return b"%s%016x" % (MARK, digest)


def _end_of_hdf5(file: BinaryIO, otherwise: int) -> int:
    """The superblock's end-of-file address, for which h5py has no call."""
    file.seek(0)
    block = file.read(128).ljust(128, b"\0")
    if not block.startswith(HDF5_SIGNATURE) or block[8] not in SUPERBLOCKS:
        return otherwise
    width_at, first = SUPERBLOCKS[block[8]]
    width = block[width_at]
    return int.from_bytes(block[first + 2 * width : first + 3 * width], "little")
