import itertools
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

from bitextlake.testsets import drawing
from bitextlake.testsets.choice import choose
from bitextlake.testsets.goals import Aim, Goals, even_quotas
from bitextlake.testsets.options import DrawOptions


def pool(count, mean_length=30):
    """Uneven domains, one very rare topic, skewed depths, and a difficulty that mostly follows length."""
    chance = np.random.default_rng(0)
    length = np.clip(chance.gamma(6, mean_length / 6, count), 6, 60).astype(int)
    columns = {"length": length, "frequency": -3.5 * length + chance.normal(0, 12, count)}
    columns |= {"depth": 2 + chance.poisson(chance.exponential(3, count)), "ticket": chance.random(count)}
    columns |= {
        "domain": chance.choice(list("abc"), count, p=[0.6, 0.25, 0.15]),
        "topic": chance.choice(list("uvwxy"), count),
    }
    columns["topic"][7] = "z"
    return pa.table(columns | {"difficulty": length / 100 + chance.normal(0, 0.1, count)})


def built(rows, size):
    found = {n: Counter(str(int(v)) for v in np.floor(rows[n].to_numpy())) for n in ("length", "frequency", "depth")}
    goals = Goals.of_pool(Counter(zip(rows["domain"].to_pylist(), rows["topic"].to_pylist(), strict=True)), found, 30)
    candidates = drawing.draw(rows, goals, DrawOptions(size=size))
    chosen = candidates.take(drawing.hardest(candidates, goals, size)[0])
    return candidates, chosen, [name for name, _, met in goals.checks(chosen, size) if not met]


def test_the_final_set_meets_its_quotas_and_distributions_and_is_hard():
    rows = pool(20_000)
    candidates, chosen, unmet = built(rows, 500)
    column = {name: chosen[name].to_numpy() for name in chosen.column_names}
    assert (len(candidates), unmet) == (2500, [])
    assert sorted(Counter(column["domain"]).values()) == [166, 167, 167]
    assert set(column["topic"]) == set("uvwxyz")
    assert column["length"].mean() == pytest.approx(30, rel=0.05)
    assert stats.ks_2samp(column["frequency"], rows["frequency"]).statistic < 0.07
    depths = rows["depth"].to_numpy()
    gaps = [
        abs((column["depth"] <= d).mean() - stats.norm.cdf(d + 0.5, depths.mean(), depths.std())) for d in range(2, 20)
    ]
    assert max(gaps) < 0.05 < abs((depths <= 4).mean() - stats.norm.cdf(4.5, depths.mean(), depths.std()))
    # The plain hardest fifth would be far too long. These are the hardest for their length.
    assert candidates.sort_by([("difficulty", "descending")])["length"][:500].to_numpy().mean() > 40
    assert (column["difficulty"] - column["length"] / 100).mean() > 0.11


def test_what_cannot_be_met_is_reported():
    assert "frequency like the pool's" in built(pool(5000, mean_length=20), 100)[2]
    assert {"size", "even domains"} <= set(built(pool(90), 100)[2])


def test_without_goals_it_takes_the_hardest_of_each_domain():
    rows, goals = pool(1000).drop(["topic"]).append_column("topic", pa.repeat("", 1000)), Goals([], [], 1, {})
    chosen = choose(rows, rows["ticket"].to_numpy(), {"a": 30, "b": 30}, goals.aims(rows)[1:], 1)
    ranked = rows.append_column("at", [range(1000)]).sort_by([("ticket", "descending")]).to_pylist()
    assert set(chosen) == {row["at"] for d in "ab" for row in [row for row in ranked if row["domain"] == d][:30]}


def test_it_finds_what_exhaustive_search_does():
    rows = (
        pool(14)
        .drop(["topic", "domain"])
        .append_column("topic", pa.repeat("", 14))
        .append_column("domain", pa.repeat("a", 14))
    )
    merit, lengths = rows["ticket"].to_numpy(), rows["length"].to_numpy() / 30
    fitting = [
        list(some) for some in itertools.combinations(range(14), 5) if abs(lengths[list(some)].mean() - 1) <= 0.01
    ]
    assert choose(rows, merit, {"a": 5}, [Aim("length", lengths, 1, 1000)], 1).tolist() == max(
        fitting, key=lambda s: merit[s].sum()
    )


def test_a_small_domains_quota_goes_to_the_others():
    assert even_quotas({"a": 100, "b": 3, "c": 100}, 30) == {"b": 3, "a": 13, "c": 14}
