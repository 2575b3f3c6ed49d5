"""The files of the real examples: from `WHYBOARD_DATA`, the cache, or their public address."""

import os
import re
import zipfile
from pathlib import Path

from engine.core.errors import InputError
from engine.core.home import home
from engine.data.files import DataFile

TU_ADDRESS = "https://www.chrsmrrs.com/graphkerneldatasets/"
UCI_ADDRESS = "https://archive.ics.uci.edu/ml/machine-learning-databases/abalone/"
GROUPLENS_ADDRESS = "https://files.grouplens.org/datasets/movielens/"

_TIMEOUT_SECONDS = 20
_ABALONE_HEADER = (
    b"Sex,Length,Diameter,Height,WholeWeight,ShuckedWeight,VisceraWeight,ShellWeight,Rings\n"
)
# Our name for each table: its name in the public zip, and its header.
_MOVIELENS = {
    "interactions": ("ratings.csv", b"user_id,item_id,rating,timestamp\n"),
    "items": ("movies.csv", b"item_id,title,genres\n"),
    "tags": ("tags.csv", b"user_id,item_id,tag,timestamp\n"),
}


def tu_set(name: str) -> DataFile:
    """The zip of a TUDataset graph set, such as "MUTAG" or "Mutagenicity"."""
    if not re.fullmatch(r"\w[\w-]*", name):
        raise InputError(f"'{name}' is not the name of a TU data set, such as 'MUTAG'.")
    archive = f"{name}.zip"
    prepared = _prepared(f"graphs/{archive}") or _prepared(f"explanations/{archive}")
    return prepared or _published(TU_ADDRESS, archive)


def abalone() -> DataFile:
    """UCI's 4,177 abalone, as a table with a header."""
    return _prepared("discovery/abalone.csv") or DataFile(
        "abalone.csv", _ABALONE_HEADER + _published(UCI_ADDRESS, "abalone.data").content
    )


def movielens_small() -> list[DataFile]:
    """GroupLens's ml-latest-small, as three tables: interactions, items and tags."""
    found = [_prepared(f"recommendation/ml-latest-small/{name}.csv.gz") for name in _MOVIELENS]
    if all(found):
        return [file for file in found if file]
    archive = _published(GROUPLENS_ADDRESS, "ml-latest-small.zip")
    members = {member.name: member.content for member in archive.members()}
    files = []
    for name, (original, header) in _MOVIELENS.items():
        if original not in members:
            raise InputError(
                f"'{archive.name}' holds no '{original}'. Replace it with the file from "
                f"{GROUPLENS_ADDRESS}{archive.name}."
            )
        files.append(DataFile(f"{name}.csv", header + members[original].partition(b"\n")[2]))
    return files


def _prepared(relative: str) -> DataFile | None:
    folder = os.environ.get("WHYBOARD_DATA")
    if folder and Path(folder, relative).is_file():
        return DataFile.of(Path(folder, relative))
    return None


def _published(address: str, name: str) -> DataFile:
    """The file as its publisher serves it, downloaded at most once."""
    if prepared := _prepared(name):
        return prepared
    path = home() / "cache" / "downloads" / name
    if not path.is_file() and (trouble := _download(address + name, path)):
        raise InputError(
            f"This example needs '{name}', which could not be downloaded ({trouble}). "
            f"Fetch {address}{name} and save it as {path}, or choose a generated example."
        )
    return DataFile.of(path)


def _download(url: str, path: Path) -> str | None:
    """Save `url` at `path`, or say what went wrong."""
    if os.environ.get("WHYBOARD_OFFLINE"):
        return "WHYBOARD_OFFLINE is set"
    import pooch  # Slow to import, and most runs download nothing.

    def fetch(url: str, partial: str, _: object) -> None:
        pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS)(url, partial, None)
        # A hotel's sign-in page arrives with status 200, and must not stay in the cache.
        is_page = Path(partial).read_bytes().lstrip()[:1] in (b"<", b"")
        if is_page or (path.suffix == ".zip" and not zipfile.is_zipfile(partial)):
            raise ValueError("the address answered with something else")

    pooch.get_logger().setLevel("WARNING")
    try:
        # No checksum, because the publishers promise none and may pack their files anew.
        pooch.retrieve(url, None, path.name, path.parent, downloader=fetch)
    except OSError as error:
        response = getattr(error, "response", None)
        if response is not None:
            return f"the address answered with status {response.status_code}"
        return error.strerror or "there is no connection"
    except ValueError as error:
        return str(error)
    return None
