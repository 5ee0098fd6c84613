"""The defaults on professional translations, and against people's labels of crawled pairs."""

import gzip

import pandas as pd
import pytest

from bitextlake.base.languages import language
from bitextlake.checks.options import RULES
from tests.checking import failing, measured
from tests.conftest import ROOT
from tests.fixing import fixed

LANGUAGE_RULES = ["wrong_language", "mixed_language"]


def lines_of(file):
    return gzip.decompress(file.read_bytes()).decode().split("\n")[:-1]


def as_ingested(pairs, code):
    english, others = zip(*pairs, strict=True)
    return list(zip(fixed(english, "en"), fixed(others, code), strict=True))


@pytest.mark.parametrize("identifier", ["CLD2", "fastText"])
def test_ntrex_is_spared_and_its_french_is_not(data, request, identifier):
    model = request.getfixturevalue("lid176") if identifier == "fastText" else None
    files = {file.name.split(".")[1]: file for file in data.glob("ntrex/*.txt.gz")}
    texts = {name: fixed(lines_of(file), language(name)) for name, file in files.items()}
    english, shares = texts.pop("eng"), {}
    assert len(texts) == 31
    for name, translation in texts.items():
        code = language(name)
        foreign = texts["tur" if code in ("fr", "it", "pt", "ro") else "fra"]
        good, bad = (
            failing(measured(list(zip(english, side, strict=True)), f"en-{code}", model))
            for side in (translation, foreign)
        )
        shares[name] = [
            1 - good[LANGUAGE_RULES].any(axis=1).mean(),
            1 - good.any(axis=1).mean(),
            bad[LANGUAGE_RULES].any(axis=1).mean(),
        ]
    worst = pd.DataFrame(shares).T
    assert (worst.min() >= [0.99, 0.985, 0.95]).all(), worst
    cells = [
        f"{worst[column].min():.1%} ({min(worst.index[worst[column] == worst[column].min()])})" for column in worst
    ]
    assert f"| {identifier} | {' | '.join(cells)} |" in (ROOT / "docs/guides/checks.md").read_text("utf-8")


def test_tatoeba_is_spared(data):
    kept = []
    for code in ("de", "ro", "zh"):
        [file] = data.glob(f"train-en-{code}/tatoeba*.tsv.gz")
        pairs = as_ingested([line.split("\t") for line in lines_of(file)], code)
        kept.append(1 - failing(measured(pairs, f"en-{code}")).any(axis=1).mean())
    assert min(kept) >= 0.99
    assert f"at least {min(kept):.1%} of Tatoeba's" in " ".join(
        (ROOT / "docs/guides/checks.md").read_text("utf-8").split()
    )


@pytest.fixture(scope="module")
def labelled(data):
    frames = []
    for file in sorted(data.glob("paracrawl-human/v*/*.tsv.gz")):
        if file.parent.name != "v6-2":  # The same pairs as v6-1.
            rows = [line.split("\t") for line in lines_of(file)]
            frame = measured(as_ingested([row[2:4] for row in rows], file.name[3:5]), file.name[:5])
            labels = [row[7 if file.parent.name == "v3" else 5] for row in rows]
            frames.append(frame.assign(label=labels, release=file.parent.name, code=file.name[3:5]))
    return pd.concat(frames, ignore_index=True)


def test_the_docs_give_each_rules_precision_and_recall(labelled):
    bad = ~labelled.label.isin(["V", "F"])
    failed = failing(labelled, enable=list(RULES))
    failed["defaults"] = failing(labelled).any(axis=1)
    assert failed["defaults"][bad].mean() > 0.22
    rows = []
    for name, caught in failed.items():
        precision = f"{bad[caught].mean():.0%}" if caught.any() else "-"
        rows.append(
            f"| {name} | {caught.sum():,} | {precision} | {caught[bad].mean():.2%} | {caught[~bad].mean():.2%} |"
        )
        if name in RULES and RULES[name].is_default and caught.any():
            assert caught[bad].mean() > 1.3 * caught[~bad].mean(), name
    assert "\n".join(rows) in (ROOT / "docs/guides/checks.md").read_text("utf-8"), "\n".join(rows)


def test_valid_pairs_stay_and_wrong_languages_go(labelled):
    rows = labelled[(labelled.release == "v6-1") & labelled.code.isin(["bg", "hr", "is", "mt", "sl"])]
    dropped = failing(rows).any(axis=1).groupby(rows.label).mean()
    assert dropped["V"] <= 0.08
    assert dropped["L"] >= 0.20
    told = f"{dropped['V']:.1%} of the pairs labelled valid, and {dropped['L']:.1%}"
    assert told in " ".join((ROOT / "docs/guides/checks.md").read_text("utf-8").split())
