"""The page's examples: three generated worlds whose truth is known, and Abalone."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.data.downloads import abalone
from engine.data.examples import Example
from engine.data.files import DataFile


def _draw(
    rng: np.random.Generator, odds: Sequence[Sequence[float]], given: np.ndarray
) -> np.ndarray:
    """For each row, a position drawn in proportion to odds[given[row]]."""
    reached = np.cumsum(odds, axis=1)[given]
    return (rng.random((len(given), 1)) * reached[:, -1:] > reached).sum(axis=1)


def _file(name: str, **columns: tuple[str, np.ndarray]) -> list[DataFile]:
    table = {key: np.array(values.split(", "))[codes] for key, (values, codes) in columns.items()}
    return [DataFile.from_table(name, pd.DataFrame(table))]


def _canteen() -> list[DataFile]:
    rng = np.random.default_rng(1)
    dish = _draw(rng, [[9, 6, 8, 5, 7, 10, 6, 4]], np.zeros(4000, int))
    trigger = np.array([0, 0, 0, 1, 1, 2, 2, 2])[dish]
    complaint = _draw(rng, [[70, 8, 10, 6, 6], [25, 5, 6, 52, 12], [30, 42, 5, 5, 18]], trigger)
    return _file(
        "canteen.csv",
        dish=("salad, soup, risotto, curry, chilli, pizza, lasagne, cheesecake", dish),
        complaint=("none, bloating, headache, heartburn, cramps", complaint),
    )


def _kiosk() -> list[DataFile]:
    rng = np.random.default_rng(2)
    weather = _draw(rng, [[4, 3, 3]], np.zeros(6000, int))
    drink = _draw(rng, [[2, 1, 10, 9, 5, 3], [9, 5, 1, 4, 6, 2], [6, 12, 1, 1, 2, 7]], weather)
    shoes = _draw(rng, [[12, 7, 1, 4, 1], [1, 6, 4, 7, 9], [1, 2, 12, 3, 4]], weather)
    return _file(
        "kiosk.csv",
        drink=("coffee, cocoa, lemonade, water, juice, tea", drink),
        footwear=("sandals, trainers, boots, loafers, wellingtons", shoes),
    )


def _garden() -> list[DataFile]:
    rng = np.random.default_rng(3)
    everyone = np.zeros(5000, int)
    season = _draw(rng, [[1, 1, 1, 1]], everyone)
    soil = _draw(rng, [[3, 4, 2]], everyone)
    rain = _draw(rng, [[3, 4, 3], [7, 2, 1], [2, 3, 5], [2, 3, 5]], season)
    watering = _draw(rng, [[5, 5], [2, 8], [7, 3], [9, 1]], season)
    water = np.minimum(rain + watering, 2)
    moisture = _draw(rng, [[8, 2, 0.5], [2, 7, 1], [0.5, 3, 7]], water)
    slugs = _draw(rng, [[9, 1], [7, 3], [3, 7]], moisture)
    growth = (moisture > 0).astype(int) + (soil == 1)
    harvest = _draw(rng, [[8, 2, 0.5], [3, 5, 2], [1, 2, 7]], growth)
    leaves = _draw(rng, [[9, 1], [2, 8]], slugs)
    return _file(
        "garden.csv",
        season=("spring, summer, autumn, winter", season),
        rain=("none, light, heavy", rain),
        watering=("no, yes", watering),
        moisture=("dry, damp, wet", moisture),
        soil=("clay, loam, sand", soil),
        slugs=("few, many", slugs),
        leaves=("whole, eaten", leaves),
        harvest=("poor, fair, good", harvest),
        fence=("green, white, brown", _draw(rng, [[1, 1, 1]], everyone)),
    )


EXAMPLES = (
    Example(
        "canteen",
        "Canteen: a direct cause",
        "4,000 generated lunches. The truth: the dish causes the complaint, but only through what "
        "it contains: spice (curry, chilli), cheese (pizza, lasagne, cheesecake) or neither.",
        _canteen,
        {"x": "dish", "y": "complaint"},
    ),
    Example(
        "kiosk",
        "Kiosk: a hidden common cause",
        "6,000 generated customers. The truth: neither causes the other. The weather (hot, wet "
        "or cold) drives both, and nobody wrote it down.",
        _kiosk,
        {"x": "drink", "y": "footwear"},
    ),
    Example(
        "garden",
        "Garden: a whole network",
        "5,000 generated plots. The truth: season → rain and watering → moisture → slugs → "
        "leaves; moisture and soil → harvest. The colour of the fence has no part in it.",
        _garden,
    ),
    Example(
        "abalone",
        "Abalone: sex and length (real)",
        "4,177 abalone measured by Nash, Sellers, Talbot, Cawthorn and Ford (1994), from the UCI "
        "Machine Learning Repository. The literature takes sex (male, female or infant) to cause "
        "length.",
        lambda: [abalone()],
        {"x": "Sex", "y": "Length"},
        generated=False,
    ),
)
