"""The file format of models and runs: one safetensors file, with its tree as JSON metadata."""

import hashlib
import json
from typing import Any

import numpy as np
import safetensors.numpy

from engine.core.codec import Decoder, Encoder
from engine.core.errors import InputError
from engine.core.stored import NAMES, Lookup

FORMAT_VERSION = 1


def dumps(value: Any) -> bytes:
    """The file that holds `value`."""
    encoder = Encoder()
    tree = json.dumps(encoder.encode(value), allow_nan=False)
    metadata = {
        "format": "whyboard",
        "format_version": str(FORMAT_VERSION),
        "method": NAMES.get(type(value), ""),
        "content": tree,
        "sha256": _digest(tree, encoder.arrays),
    }
    return safetensors.numpy.save(encoder.arrays, metadata)


def stored_name(content: bytes, name: str) -> str:
    """What a file says that it holds, such as "effects.SCI", without loading it."""
    return _metadata(content, name).get("method", "")


def loads(content: bytes, lookup: Lookup, name: str = "the file") -> Any:
    """What `dumps` was given. A cut-off, altered or foreign file raises `InputError`."""
    metadata = _metadata(content, name)
    try:
        arrays = safetensors.numpy.load(content)
        if _digest(metadata["content"], arrays) != metadata["sha256"]:
            raise ValueError("its checksum does not match")
        return Decoder(arrays, lookup).decode(json.loads(metadata["content"]))
    except (MemoryError, ImportError):
        raise
    except Exception as error:  # A crafted file can fail in any constructor, in any way.
        raise InputError(
            f"'{name}' is cut off or was altered ({error}). Download or save it again."
        ) from error


def _metadata(content: bytes, name: str) -> dict[str, str]:
    # safetensors reads metadata only from a path, and uploads have none.
    header = content[8 : 8 + int.from_bytes(content[:8], "little")]
    try:
        metadata = json.loads(header)["__metadata__"]
        version = int(metadata["format_version"]) if metadata["format"] == "whyboard" else 0
    except (ValueError, KeyError, TypeError, RecursionError):
        version = 0
    if version < 1:
        raise InputError(
            f"'{name}' is not a Whyboard model file, or is cut off. "
            "Choose a .safetensors file that Whyboard saved."
        )
    if version > FORMAT_VERSION:
        raise InputError(
            f"'{name}' has format version {version}, and this Whyboard reads up to version "
            f"{FORMAT_VERSION}. Upgrade Whyboard to open it."
        )
    return metadata


def _digest(tree: str, arrays: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(tree.encode())
    for key, array in sorted(arrays.items()):
        digest.update(f"{key}{array.dtype}{array.shape}".encode())
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()
