"""Generated logs whose truth is known."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd

GENRES = ["Action", "Comedy", "Crime", "Documentary", "Drama", "Fantasy", "Horror", "Romance"]
STUDIOS = ["Titan", "Beacon", "Foxglove", "Kestrel", "Lantern", "Meridian"]
_FIRST = (
    "Silent Glass Last Paper Crimson Hollow Northern Broken Golden Hidden Winter Iron Little "
    "Burning Distant Velvet Wild Second Midnight Amber Restless Pale"
)
_SECOND = (
    "Harbour Orchard Comet Engine River Letter Garden Signal Station Crown Island Mirror Voyage "
    "Tower Season Bridge Promise Forest Circus Valley Compass Tide"
)


@dataclass(frozen=True)
class Cinema:
    """A film service. The two matrices are viewer × film, and no model sees them."""

    log: pd.DataFrame  # viewer, film
    films: pd.DataFrame  # film, title, genres, series, studio
    appeal: np.ndarray  # The chance of liking the film if shown it. The studio plays no part.
    promoted: np.ndarray


def cinema(
    boost: float, *, targeted: bool = False, viewers: int = 600, new: int = 0, seed: int = 0
) -> Cinema:
    """Viewers like what suits them among what they are shown.

    One studio's films are shown `boost` times as often: Titan's to everyone or, if `targeted`,
    a studio drawn for each viewer. The last `new` films have not been shown yet.
    """
    rng, count, series_count = np.random.default_rng(seed), 420, 60
    series = rng.integers(series_count, size=count)
    genre = np.eye(len(GENRES))[series % len(GENRES)]
    second = np.eye(len(GENRES))[rng.integers(len(GENRES), size=count)]
    genre = np.maximum(genre, second * (rng.random((count, 1)) < 0.3))
    studio = rng.integers(len(STUDIOS), size=count)

    favourite = rng.random((viewers, len(GENRES))).argsort(axis=1) < 2
    taste = 3.5 * (favourite @ genre.T > 0) + rng.normal(size=(viewers, series_count))[:, series]
    appeal = 1 / (1 + np.exp(3.5 - taste))
    pushed = rng.integers(len(STUDIOS), size=viewers) if targeted else np.zeros(viewers, int)
    promoted = studio == pushed[:, None]
    shown = np.where(promoted, boost, 1.0) * (np.arange(count) < count - new)
    shown *= 0.18 / shown.mean(axis=1, keepdims=True)
    viewer, film = np.nonzero(rng.random(appeal.shape) < np.minimum(shown, 1) * appeal)

    ids = np.array([f"F{number:03}" for number in range(1, count + 1)])
    titles = [f"The {a} {b}" for a, b in itertools.product(_FIRST.split(), _SECOND.split())]
    films = {
        "film": ids,
        "title": rng.permutation(titles)[:count],
        "genres": ["|".join(itertools.compress(GENRES, row)) for row in genre],
        "series": [f"No. {number + 1}" for number in series],
        "studio": np.array(STUDIOS)[studio],
    }
    log = pd.DataFrame({"viewer": [f"V{number + 1:03}" for number in viewer], "film": ids[film]})
    return Cinema(log, pd.DataFrame(films), appeal, promoted)


def large_log(
    users: int, items: int, rows: int, triples: int, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A log and a graph of any size, with topics, bestsellers and hub attributes."""
    rng, topics = np.random.default_rng(seed), max(items // 100, 2)

    def skewed(count: int, size: int) -> np.ndarray:
        return (count * rng.random(size) ** 2.5).astype(int)

    activity = rng.lognormal(0, 0.9, users)
    user = np.concatenate([np.arange(users), rng.choice(users, rows, p=activity / activity.sum())])
    topic = skewed(topics, 2 * users).reshape(-1, 2)[user, rng.integers(2, size=len(user))]
    topic = np.where(rng.random(len(user)) < 0.2, rng.integers(topics, size=len(user)), topic)
    item = skewed(items // topics, len(user)) * topics + topic
    log = pd.DataFrame({"user_id": user, "item_id": item})
    while len(log := log.drop_duplicates()) < rows:
        more = {"user_id": rng.choice(user, rows), "item_id": rng.choice(item, rows)}
        log = pd.concat([log, pd.DataFrame(more)])

    head, entities = rng.integers(items, size=triples), 3 * items
    own = skewed(entities // topics, triples) * topics + head % topics
    tail = np.where(rng.random(triples) < 0.7, own, skewed(entities, triples))
    graph = {"head": head, "relation": tail % 39, "tail": tail + items}
    return log.iloc[:rows].reset_index(drop=True), pd.DataFrame(graph)
