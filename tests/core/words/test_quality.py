import json

import pytest

from benchmarks.data import Data
from benchmarks.quality import BASELINE, measure_baseline
from benchmarks.replay import scoring
from benchmarks.replay.users import read_users
from tests.support.data import data_dir


@pytest.mark.shared_data
def test_no_figure_is_more_than_a_point_worse_than_the_baseline():
    measured = measure_baseline(Data(data_dir()))
    baseline = json.loads(BASELINE.read_text(encoding="utf-8"))
    assert measured.keys() == baseline.keys()
    worse = {
        name: f"{baseline[name]} -> {value}"
        for name, value in measured.items()
        if round(value - baseline[name], 1) * (1 if name == "noise" else -1) > 1
    }
    assert not worse


@pytest.mark.shared_data
def test_no_figure_of_the_real_conversations_is_worse_than_the_baseline():
    measured = scoring.percentages(scoring.pooled(scoring.measure(read_users(Data(data_dir())))))
    baseline = json.loads(scoring.BASELINE.read_text(encoding="utf-8"))
    assert measured["Caught"] >= baseline["Caught"] - 1
    assert measured["Needed"] >= baseline["Needed"] - 1
    assert measured["Wrong"] <= baseline["Wrong"] + 0.3
    assert measured["Spoke"] <= baseline["Spoke"] + 1
    assert measured["During"] <= 12
