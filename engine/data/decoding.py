"""Turns a file's bytes into text."""

import codecs
import re

from engine.core.errors import InputError

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
_CODE_PAGES = ("cp1252", "cp1251", "gb18030", "cp932")


def decode(content: bytes, name: str, encoding: str | None = None) -> tuple[str, str]:
    """The text, with "\\n" line ends and no byte-order mark, and the encoding that it had."""
    import chardet  # Slow to import, and a page opens with no file.

    whole = max(len(content), 1)
    found = (
        encoding
        or chardet.detect(content, max_bytes=whole, include_encodings=_UNICODE + _CODE_PAGES)[
            "encoding"
        ]
    )
    if found is None:
        raise InputError(
            f"'{name}' is not text: it holds binary data or control characters. Save it as CSV "
            "(UTF-8), Excel or Parquet, or set its encoding."
        )
    try:
        text = content.decode(found)
    except LookupError:
        raise InputError(f"There is no encoding '{found}'. Try one like utf-8 or cp1252.") from None
    except ValueError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line:,} of '{name}' is not {found} text. Set the right encoding, or save "
            "the file as CSV (UTF-8)."
        ) from error
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.removeprefix("\ufeff"), codecs.lookup(found).name


def doubts(text: str, detected: str) -> tuple[str, ...]:
    """A note with a word to check, since a code page is only ever a guess."""
    if detected in _UNICODE or not (found := re.search(r"[^\x00-\x7f]+\w{0,20}", text)):
        return ()
    word = re.split(r"\W", text[max(found.start() - 20, 0) : found.start()])[-1] + found[0][:30]
    return (f"The encoding seems to be {detected}. Set it if '{word}' looks wrong.",)
