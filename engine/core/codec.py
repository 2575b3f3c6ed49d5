"""Turns stored things into a JSON tree plus plain arrays, and back, without running their code.

JSON's own scalars and lists stand for themselves. Everything else is `{"$": kind, ...}`.
"""

import dataclasses
import datetime
import decimal
import json
import math
from typing import Any

import numpy as np
import pandas as pd

from engine.core.stored import NAMES, Lookup, require

_AS_TEXT: dict[str, tuple[type, Any]] = {
    "timestamp": (datetime.datetime, pd.Timestamp),
    "date": (datetime.date, datetime.date.fromisoformat),
    "time": (datetime.time, datetime.time.fromisoformat),
    "duration": (pd.Timedelta, pd.Timedelta),
    "decimal": (decimal.Decimal, decimal.Decimal),
}
_MARKERS = {"NA": pd.NA, "NaT": pd.NaT}


class Encoder:
    """Builds the tree, and collects its arrays in `arrays`."""

    def __init__(self) -> None:
        self.arrays: dict[str, np.ndarray] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.datetime64):
            value = pd.Timestamp(value)
        elif isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, float) and not math.isfinite(value):
            return {"$": "float", "text": repr(value)}
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, list):
            return [self.encode(item) for item in value]
        kind, parts = self._take_apart(value)
        return {"$": kind, **parts}

    def _all(self, **parts: Any) -> dict[str, Any]:
        return {name: self.encode(part) for name, part in parts.items()}

    def _keep(self, array: np.ndarray) -> str:
        key = str(len(self.arrays))
        self.arrays[key] = np.asarray(array, order="C")
        return key

    def _take_apart(self, value: Any) -> tuple[str, dict[str, Any]]:
        if type(value) in NAMES:
            if dataclasses.is_dataclass(value):
                state = {
                    f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init
                }
            else:
                state = value.state()
            fields = {name: self.encode(part) for name, part in state.items()}
            return "object", {"name": NAMES[type(value)], "fields": fields}
        if value is pd.NA or value is pd.NaT:
            return "marker", {"name": "NA" if value is pd.NA else "NaT"}
        if isinstance(value, tuple):
            return "tuple", self._all(items=list(value))
        if isinstance(value, dict):
            return "dict", self._all(keys=list(value), values=list(value.values()))
        if isinstance(value, bytes):
            return "bytes", {"key": self._keep(np.frombuffer(value, np.uint8))}
        if isinstance(value, np.ndarray):
            return self._array(value)
        if getattr(value, "format", None) == "csr":
            return "csr", self._all(
                data=value.data, indices=value.indices, indptr=value.indptr, shape=value.shape
            )
        for kind, (cls, _) in _AS_TEXT.items():
            if isinstance(value, cls):
                return kind, {"text": str(value)}
        return self._pandas(value)

    def _array(self, array: np.ndarray) -> tuple[str, dict[str, Any]]:
        if array.dtype.kind in "biuf":
            return "array", {"key": self._keep(array)}
        if array.dtype.kind in "mM":
            return "times", {"key": self._keep(array.view(np.int64)), "dtype": str(array.dtype)}
        # Long text would overflow the file's header, so it travels as an array of bytes.
        text = json.dumps(self.encode(array.ravel().tolist()))
        return "objects", self._all(text=text.encode(), shape=array.shape)

    def _pandas(self, value: Any) -> tuple[str, dict[str, Any]]:
        if isinstance(value, pd.DataFrame):
            cells = [_values(column) for _, column in value.items()]
            return "frame", self._all(cells=cells, columns=value.columns, index=value.index)
        if isinstance(value, pd.Series):
            return "series", self._all(values=_values(value), index=value.index, name=value.name)
        if isinstance(value, pd.RangeIndex):
            return "range", self._all(bounds=[value.start, value.stop, value.step], name=value.name)
        if isinstance(value, pd.MultiIndex):
            levels = [value.get_level_values(level) for level in range(value.nlevels)]
            return "levels", self._all(levels=levels)
        if isinstance(value, pd.Index):
            return "index", self._all(values=_values(value), name=value.name)
        if isinstance(value, pd.Categorical):
            return "categorical", self._all(
                codes=value.codes, categories=value.categories, ordered=value.ordered
            )
        if isinstance(value, pd.Interval):
            return "interval", self._all(left=value.left, right=value.right, closed=value.closed)
        if isinstance(value, pd.api.extensions.ExtensionArray):
            codes, distinct = value.factorize()
            return "extension", self._all(
                codes=codes.astype(np.int32),
                distinct=np.asarray(distinct),
                dtype=str(value.dtype),
            )
        raise TypeError(f"A {type(value).__name__} cannot be stored.")


def _values(column: pd.Series | pd.Index) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


class Decoder:
    """Rebuilds what an `Encoder` took apart. Classes come only from `lookup`."""

    def __init__(self, arrays: dict[str, np.ndarray], lookup: Lookup) -> None:
        self.arrays = arrays
        self.lookup = lookup

    def decode(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self.decode(item) for item in node]
        if not isinstance(node, dict):
            return node
        kind = node["$"]
        if kind == "object":
            cls: Any = self.lookup(node["name"])
            fields = {name: self.decode(part) for name, part in node["fields"].items()}
            return cls(**fields) if dataclasses.is_dataclass(cls) else cls.restore(fields)  # type: ignore[operator]
        return self._assemble(kind, {k: self.decode(v) for k, v in node.items() if k != "$"})

    def _assemble(self, kind: str, parts: dict[str, Any]) -> Any:
        match kind:
            case "float":
                return float(parts["text"])
            case "marker":
                return _MARKERS[parts["name"]]
            case "tuple":
                return tuple(parts["items"])
            case "dict":
                return dict(zip(parts["keys"], parts["values"], strict=True))
            case "bytes":
                return self.arrays[parts["key"]].tobytes()
            case "array":
                return self.arrays[parts["key"]]
            case "times":
                require(np.dtype(parts["dtype"]).kind in "mM", "times of an unknown type")
                return self.arrays[parts["key"]].view(parts["dtype"])
            case "objects":
                items = self.decode(json.loads(parts["text"]))
                return np.fromiter(items, object, len(items)).reshape(parts["shape"])
            case "csr":
                return _sparse(**parts)
            case "frame":
                cells = [pd.Series(c, dtype=c.dtype, copy=False) for c in parts["cells"]]
                frame = pd.DataFrame(dict(enumerate(cells)), index=range(len(parts["index"])))
                return frame.set_axis(parts["index"]).set_axis(parts["columns"], axis=1)
            case "series":
                values = parts["values"]
                return pd.Series(values, parts["index"], values.dtype, parts["name"])
            case "range":
                return pd.RangeIndex(*parts["bounds"], name=parts["name"])
            case "levels":
                return pd.MultiIndex.from_arrays(parts["levels"])
            case "index":
                values = parts["values"]
                return pd.Index(values, values.dtype, name=parts["name"], tupleize_cols=False)
            case "categorical":
                return pd.Categorical.from_codes(**parts)
            case "interval":
                return pd.Interval(**parts)
            case "extension":
                distinct = pd.array(parts["distinct"], dtype=parts["dtype"])
                return distinct.take(parts["codes"], allow_fill=True)
        return _AS_TEXT[kind][1](parts["text"])


def _sparse(data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, shape: Any) -> Any:
    from scipy import sparse  # Slow to import, and most files hold no sparse matrix.

    matrix = sparse.csr_array((data, indices, indptr), shape=shape)
    matrix.check_format(full_check=True)
    return matrix
