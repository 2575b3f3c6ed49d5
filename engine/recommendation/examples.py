"""The page's examples."""

from engine.data.downloads import movielens_small
from engine.data.examples import Example
from engine.data.files import DataFile
from engine.recommendation.worlds import cinema


def _cinema() -> list[DataFile]:
    world = cinema(5, new=20)
    return [
        DataFile.from_table("likes.csv", world.log),
        DataFile.from_table("films.csv", world.films),
    ]


EXAMPLES = [
    Example(
        "cinema",
        "A film service that promotes one studio",
        "600 generated viewers each favour two genres and some series. **The truth:** nobody "
        "cares about the studio, but Titan's films, a sixth of the catalogue, were shown five "
        "times as often. Twenty new films are known only from their facts.",
        _cinema,
    ),
    Example(
        "movielens",
        "MovieLens: 100,000 film ratings",
        "610 people's ratings and tags of 9,742 films, from GroupLens (Harper and Konstan, "
        "*The MovieLens Datasets: History and Context*, 2015). For research use.",
        movielens_small,
        roles={"liked": 3.5},
        generated=False,
    ),
]
