import pandas as pd
import polars as pl
import pytest

import scoring
from tests.support import EXAMPLE, TIMI, shared

CASES = {
    "Total": [1, 2],
    "plan": [True, None],
    "late": [0, 0],
    "sites": ["many", None],
    "size": [1.234, None],
    "arms": [1, 1],
}


def test_a_pandas_frame_keeps_its_index_and_types():
    cases = pd.DataFrame(CASES, index=[7, 7]).astype({"sites": "category", "arms": "Int64"})

    scored = scoring.score(EXAMPLE, cases)

    assert scored.iloc[:, :6].equals(cases.rename(columns={"Total": "input_Total"}))
    assert scored["total"].iloc[0] == 72.5
    assert scored["problem"].isna().tolist() == [True, False]


def test_a_lazy_polars_frame_is_scored():
    assert scoring.score(EXAMPLE, pl.LazyFrame(CASES))["total"].to_list() == [72.5, None]


def test_validation_of_a_frame_agrees_with_r():
    data = pl.read_csv(shared("outcomes/gusto.csv"))

    link = scoring.recalibrate(TIMI, data, "day30", method="link").card.risk

    assert (link.intercept, link.slope) == pytest.approx((-4.454572, 0.487767), abs=1e-6)
