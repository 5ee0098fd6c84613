import sys

from benchmarks.generate import generate
from benchmarks.measure import measure
from tests import reference
from tests.samples import unlike_pairs


def test_the_generator_is_seeded_and_plants_what_it_says():
    real = unlike_pairs(500, words=24)
    made = list(generate(real, 2000, seed=1))
    assert made == list(generate(real, 2000, seed=1)) != list(generate(real, 2000, seed=2))
    pairs = [{"pair_id": n, "src": s, "tgt": t, "publisher_score": None} for n, ((s, t), _) in enumerate(made)]
    planted = {kind: {n for n, (_, its) in enumerate(made) if its == kind} for kind in ("exact", "near", "fuzzy")}
    assert all(70 < len(numbers) < 130 for numbers in planted.values())
    assert set(reference.exact_and_near(pairs)) == planted["exact"] | planted["near"]
    assert len(reference.matching_a_better_one(pairs) & planted["fuzzy"]) > 0.9 * len(planted["fuzzy"])


def test_the_cpu_of_a_process_that_nobody_waits_for_is_counted(tmp_path):
    spin = "import time\nwhile time.process_time() < 1: pass"
    parent = f"import subprocess, sys, time; subprocess.Popen([sys.executable, '-c', {spin!r}]); time.sleep(0.5)"
    assert measure([sys.executable, "-c", parent], tmp_path / "log").cpu > 0.8
