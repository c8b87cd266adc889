"""The cells of a tile layer: decoding them, and finding the blocks of like ones."""

import base64
import gzip
import io
import re
import sys
import zlib
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Grid: TypeAlias = NDArray[np.uint32]  # the tile in each cell, row by row


def decoded(data: Any, encoding: Any, compression: Any, count: int) -> Grid:
    """Up to `count` cells, and one more if the data has more."""
    if isinstance(data, str) and encoding == "base64":
        content = _inflated(base64.b64decode(data), compression, 4 * count + 4)
        return np.frombuffer(content, "<u4", len(content) // 4)
    if isinstance(data, str) and encoding not in ("csv", None):
        raise ValueError(f"its encoding, {encoding!r}, is not known")
    cells = (found[0] for found in re.finditer(r"[^,\s]+", data)) if isinstance(data, str) else data
    numbers = np.fromiter(map(int, islice(cells, count + 1)), np.int64)
    if numbers.size and not 0 <= numbers.min() <= numbers.max() < 2**32:
        raise ValueError(f"its tiles must be numbered from 0 to {2**32 - 1}")
    return numbers.astype(np.uint32)


def _inflated(packed: bytes, compression: Any, most: int) -> bytes:
    """No more than `most` bytes are made, however many members the stream has."""
    errors: tuple[type[Exception], ...] = (zlib.error, OSError, EOFError)
    try:
        if not compression:
            return packed
        if compression == "zlib":
            return zlib.decompressobj(zlib.MAX_WBITS + 32).decompress(packed, most)
        if compression == "gzip":
            return gzip.GzipFile(fileobj=io.BytesIO(packed)).read(most)
        if compression == "zstd":
            if sys.version_info >= (3, 14):
                from compression import zstd
            else:
                from backports import zstd
            errors += (zstd.ZstdError,)
            return zstd.ZstdFile(io.BytesIO(packed)).read(most)
    except errors as error:
        raise ValueError(f"its {compression} data is damaged: {error}") from None
    except ImportError:
        raise ValueError("it is compressed with Zstandard, which needs: pip install backports.zstd") from None
    raise ValueError(f"its compression, {compression!r}, is not known")


def blocks_of(grid: NDArray[np.int32]) -> NDArray[np.intp]:
    """Rectangles of cells that hold one number, other than 0. Each is a row: number, column, row, width, height."""
    starts = np.ones(grid.shape, bool)
    starts[:, 1:] = grid[:, 1:] != grid[:, :-1]
    at = np.flatnonzero(starts)
    numbers = grid.flat[at]
    widths = np.diff(at, append=grid.size)
    rows, columns = np.divmod(at[numbers != 0], grid.shape[1])
    runs = np.stack([numbers[numbers != 0], columns, widths[numbers != 0], rows], axis=1)
    runs = runs[np.lexsort(runs.T[::-1])]
    # A run that is just under a like one goes on with its block.
    is_first = np.ones(len(runs), bool)
    is_first[1:] = (np.diff(runs, axis=0) != (0, 0, 0, 1)).any(axis=1)
    return np.column_stack([runs[is_first][:, [0, 1, 3, 2]], np.diff(np.flatnonzero(is_first), append=len(runs))])
