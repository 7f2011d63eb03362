import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def table():
    """Numbers, labels and a switch, with gaps; then three targets that follow from them."""
    random, rows = np.random.default_rng(0), 240
    size, count = random.lognormal(size=rows), random.poisson(20, rows)
    colour, is_new = random.choice(["red", "green", "blue"], rows), random.random(rows) < 0.4
    signal = np.sin(2 * np.log(size)) + (colour == "red") * is_new + count / 20
    frame = pd.DataFrame({"size": size, "count": count, "colour": colour, "is_new": is_new})
    frame.loc[::11, "size"] = np.nan
    frame.loc[::13, "colour"] = None
    return frame.assign(
        mass=100 * signal + random.normal(0, 10, rows),
        price=signal**2 + random.normal(0, 0.3, rows),
        kind=np.where(signal + random.normal(0, 0.3, rows) > 1.1, "large", "small"),
    )
