import functools
import http.server
import threading
import zipfile

import pytest

from engine import InputError
from engine.data import downloads


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder that a loopback server offers in place of every public address."""
    folder = tmp_path / "served"
    folder.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        for name in [name for name in vars(downloads) if name.endswith("_ADDRESS")]:
            monkeypatch.setattr(downloads, name, f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("WHYBOARD_HOME", str(tmp_path / "home"))
        monkeypatch.delenv("WHYBOARD_DATA", raising=False)
        monkeypatch.delenv("WHYBOARD_OFFLINE", raising=False)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield folder
        server.shutdown()
        thread.join()


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path.read_bytes()


def test_a_set_is_downloaded_once_and_then_comes_from_the_cache(served):
    content = write_zip(served / "MUTAG.zip", {"MUTAG/MUTAG_A.txt": "1, 2"})
    assert downloads.tu_set("MUTAG").content == content
    (served / "MUTAG.zip").unlink()
    assert downloads.tu_set("MUTAG").content == content


def test_the_data_folder_comes_first(served, tmp_path, monkeypatch):
    write_zip(served / "MUTAG.zip", {"public": ""})
    (tmp_path / "graphs").mkdir()
    own = write_zip(tmp_path / "graphs" / "MUTAG.zip", {"own": ""})
    monkeypatch.setenv("WHYBOARD_DATA", str(tmp_path))
    assert downloads.tu_set("MUTAG").content == own


def test_published_tables_get_our_column_names(served):
    (served / "abalone.data").write_text("M,0.455,0.365,0.095,0.514,0.2245,0.101,0.15,15\n")
    assert downloads.abalone().table.loc[0, ["Sex", "Rings"]].tolist() == ["M", 15]
    files = {
        "ml/ratings.csv": "userId,movieId,rating,timestamp\r\n1,2,4.0,9\r\n",
        "ml/movies.csv": "movieId,title,genres\r\n2,Up,Comedy\r\n",
        "ml/tags.csv": "userId,movieId,tag,timestamp\r\n1,2,fun,9\r\n",
    }
    write_zip(served / "ml-latest-small.zip", files)
    ratings, items, tags = (file.table for file in downloads.movielens_small())
    assert ratings.loc[0, ["user_id", "item_id", "rating"]].tolist() == [1, 2, 4]
    assert (items["title"][0], tags["tag"][0]) == ("Up", "fun")


def test_a_failure_says_what_to_fetch_and_saving_it_there_works(served, tmp_path):
    path = tmp_path / "home" / "cache" / "downloads" / "NCI1.zip"
    with pytest.raises(InputError, match="status 404") as failure:
        downloads.tu_set("NCI1")
    assert f"Fetch {downloads.TU_ADDRESS}NCI1.zip and save it as {path}" in str(failure.value)
    content = write_zip(path, {"NCI1_A.txt": "1, 2"})
    assert downloads.tu_set("NCI1").content == content


def test_a_sign_in_page_is_not_kept_as_the_data(served):
    (served / "abalone.data").write_text("<html>Sign in to the hotel's network")
    with pytest.raises(InputError, match="something else"):
        downloads.abalone()
    (served / "abalone.data").write_text("M,1,1,1,1,1,1,1,15\n")
    assert len(downloads.abalone().table) == 1


def test_a_dropped_connection_is_explained(served, monkeypatch):
    monkeypatch.setattr(http.server.SimpleHTTPRequestHandler, "do_GET", lambda self: None)
    with pytest.raises(InputError, match="no connection"):
        downloads.abalone()


def test_offline_nothing_is_fetched(served, monkeypatch):
    write_zip(served / "MUTAG.zip", {"a": ""})
    monkeypatch.setenv("WHYBOARD_OFFLINE", "1")
    with pytest.raises(InputError, match="WHYBOARD_OFFLINE"):
        downloads.tu_set("MUTAG")


def test_the_real_examples_are_found_in_the_data_folder(data_folder):
    assert len(downloads.abalone().table) == 4177
    assert [len(file.table) for file in downloads.movielens_small()] == [100_836, 9742, 3683]
    assert len(downloads.tu_set("Mutagenicity").members()) == 7
