"""From a user's files, in any order, to a log."""

import io
import itertools
import zipfile

import pandas as pd
import pytest

import engine
from engine import DataFile, InputError
from engine.recommendation.inputs import Roles, read, templates
from engine.recommendation.item_tables import triples_of, with_years
from tests.recommendation.logs import csv, shelves

LOG = csv("likes.csv", "userId,movieId", "1,007", "1,7", "2,007", "2,8")
FILMS = csv(
    "films.csv",
    "movieId,title,genres",
    "007,Up (2009),Action|Comedy",
    "7,Heat (1995),Action",
    "9,Babe (1995),Comedy",
)


def facts_of(log):
    items, attributes = log.catalogue.links.nonzero()
    values = log.catalogue.attributes["value"][attributes]
    return {(log.catalogue.texts[item], value) for item, value in zip(items, values, strict=True)}


def real(data_folder, name):
    paths = sorted((data_folder / "recommendation" / name).iterdir())
    return [DataFile(path.name, path.read_bytes()) for path in paths]


def test_an_item_table_gives_names_facts_years_and_new_items():
    log = read([FILMS, LOG], Roles())
    assert log.catalogue.labels.tolist() == ["Up (2009)", "Heat (1995)", "8", "Babe (1995)"]
    assert facts_of(log) == {
        *itertools.product(["007", "7"], ["genres: Action"]),
        *itertools.product(["007", "9"], ["genres: Comedy"]),
        *itertools.product(["7", "9"], ["year: 1995", "decade: 1990s"]),
    }
    assert "cover 3 of 4 items (75%)" in log.catalogue.summary()


def test_a_year_column_of_the_users_own_is_left_alone():
    assert list(with_years(FILMS.table.assign(Year=1))) == ["movieId", "title", "genres", "Year"]


def test_commas_make_a_list_only_where_the_pieces_recur():
    table = pd.DataFrame(
        {
            "id": range(4),
            "tags": ["a, b", "b, a", "a", "b"],
            "author": ["Eco, U.", "Eco, U.", "Poe, E.", None],
        }
    )
    tails = triples_of(table, "id", ["tags", "author"])["tail"]
    assert set(tails) == {"tags: a", "tags: b", "author: Eco, U.", "author: Poe, E."}


def test_many_numbers_become_ranges():
    tails = triples_of(pd.DataFrame({"id": range(16), "price": range(16)}), "id", ["price"])["tail"]
    assert tails[:3].tolist() == ["price: 0 to 1", "price: 0 to 1", "price: 2 to 3"]


def test_an_item_may_be_either_end_of_a_triple():
    triples = csv("kg.csv", "head,relation,tail", "007,by,Ann", "Ann,made,8", "Ann,born,1970")
    assert facts_of(read([LOG, triples], Roles())) == {("007", "Ann"), ("8", "Ann")}


def test_an_item_table_of_other_ids_is_refused_with_ids_from_both():
    with pytest.raises(InputError, match=r"'films.csv'.*'007'.*'tt1'"):
        read([LOG, csv("films.csv", "movieId,genres", "tt1,Drama", "tt2,Drama")], Roles())


def test_a_log_with_no_user_column_says_so():
    with pytest.raises(InputError, match="no column for the user"):
        read([csv("log.csv", "item_id,rating", "a,1", "b,2")], Roles())


def test_facts_alone_ask_for_the_log():
    with pytest.raises(InputError, match="Add the log"):
        read([templates()[2]], Roles())


def test_the_templates_read_the_same_in_any_order_and_from_a_zip():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for file in templates():
            archive.writestr(f"data/{file.name}", file.content)
    for files in *itertools.permutations(templates()), [DataFile("all.zip", packed.getvalue())]:
        log = read(files, Roles())
        assert (log.liked.nnz, log.seen.nnz, log.columns.time) == (5, 6, "timestamp")
        assert log.catalogue.labels[0] == "The Glass Harbour" and ("f2", "Drama") in facts_of(log)


@pytest.mark.parametrize(
    "text",
    [
        "User ID;Item ID;Rating;Date\n1;007;4,5;31.01.2024\n1;7;1,0;02.02.2024\n1;8;5,0;01.02.2024",
        "Export\n\nuser\titem\tliked\ttime\n1\t007\tYes\t1\n1\t7\tno\t3\n1\t8\tYES\t2\n",
    ],
)
def test_logs_as_people_save_them(text):
    log = read([DataFile("log.csv", text.encode("utf-16"))], Roles())
    assert log.catalogue.texts[log.history(0)].tolist() == ["8", "007"] and log.seen.nnz == 3


def test_a_saved_model_adds_new_rows_to_what_it_knows():
    rows = csv("new.csv", "user_id,item_id", "fresh,110", "fresh,111", "fresh,999", "007,120")
    outcome = engine.analyse("recommendation", [rows], model=shelves())
    lists = outcome.tables()["debiased_lists"].groupby("user")["item"].agg(list)
    assert lists["fresh"] == shelves().recommend_for([110, 111])["item"].tolist()
    assert outcome.data.liked.sum(axis=1).tolist() == [2, 7] and 120 not in lists["007"]
    assert "does not know were left out: 1" in outcome.data.notes[0]


def test_a_saved_model_takes_a_column_of_users():
    users = csv("users.csv", "user_id", "007", "stranger")
    lists = engine.analyse("recommendation", [users], model=shelves()).tables()["factual_lists"]
    assert lists.groupby("user")["fallback"].all().to_dict() == {"007": False, "stranger": True}


def test_the_last_fm_files_sort_themselves_out(data_folder):
    log = read(real(data_folder, "lastfm")[::-1], Roles())
    assert (log.liked.nnz, *log.liked.shape) == (92_834, 1892, 17_632)
    assert "cover 3,846 of 17,632" in log.catalogue.summary()
    assert log.catalogue.labels[log.popularity.argmax()] == "Lady Gaga"


@pytest.mark.parametrize(
    ("name", "rows", "users", "relations"),
    [
        ("movietweetings", 100_000, 16_554, {"genres", "year", "decade"}),
        ("ml-latest-small", 100_836, 610, {"genres", "year", "decade", "tag"}),
    ],
)
def test_the_film_folders_sort_themselves_out(data_folder, name, rows, users, relations):
    log = read(real(data_folder, name), Roles())
    assert (log.seen.nnz, len(log.users), log.columns.time) == (rows, users, "timestamp")
    assert set(log.catalogue.attributes["relation"]) == relations
