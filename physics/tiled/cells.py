"""Decoding the cells of a tile layer."""

import base64
import gzip
import io
import re
import sys
import zlib
from array import array
from collections.abc import Sequence
from itertools import islice
from typing import Any


def decoded(data: Any, encoding: Any, compression: Any, count: int) -> Sequence[int]:
    """Give the tile in each cell, row by row: up to `count` of them, and one more if the data has more."""
    if isinstance(data, str) and encoding == "base64":
        content = _inflated(base64.b64decode(data), compression, 4 * count + 4)
        numbers = array("I", content[: len(content) // 4 * 4])
        if sys.byteorder == "big":
            numbers.byteswap()
        return numbers
    if isinstance(data, str) and encoding not in ("csv", None):
        raise ValueError(f"its encoding, {encoding!r}, is not known")
    cells = (found[0] for found in re.finditer(r"[^,\s]+", data)) if isinstance(data, str) else data
    try:
        return array("I", map(int, islice(cells, count + 1)))
    except OverflowError:
        raise ValueError(f"its tiles must be numbered from 0 to {2**32 - 1}") from None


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
