import pytest

from bitextlake.checks.options import RULES, CheckOptions
from bitextlake.checks.rule_set import RuleSet
from bitextlake.checks.transforms import Profile, count_failures, failures
from bitextlake.engine.rows import small_frame

DDL = "lang_pair STRING, corpus STRING, pair_id BIGINT, copied DOUBLE, src_length INT, tgt_length INT"
DDL += ", fuller_side STRING, is_sentence BOOLEAN, only_names_copied BOOLEAN"
DDL += ", src_letters INT, tgt_letters INT, src_chars INT, tgt_chars INT"


@pytest.mark.every_engine
@pytest.mark.parametrize("count", [1, 5000])
def test_each_corpus_is_judged_by_its_own_ratio_and_languages(count):
    """Targets are three times as long as their sources, which is usual in the odd corpora."""
    keys = [("bs-hr" if number % 3 else "en-de", f"c{number}") for number in range(count)]
    profiles = {key: Profile(ratios={110 * (number % 2): 1000}) for number, key in enumerate(keys)}
    pair = {"pair_id": 1, "copied": 0.8, "src_length": 100, "tgt_length": 300}
    pair |= {"fuller_side": "neither", "is_sentence": True, "only_names_copied": False}
    pair |= {"src_letters": 100, "tgt_letters": 300, "src_chars": 120, "tgt_chars": 350}
    checks = small_frame([{"lang_pair": lang_pair, "corpus": corpus, **pair} for lang_pair, corpus in keys], DDL)
    names = ["untranslated", "missing_content"]
    options = CheckOptions(skip=list(set(RULES) - set(names)))

    counts = count_failures(failures(checks, checks, profiles, RuleSet.of(options)), names)
    for number, key in enumerate(keys):
        caught = counts[key].caught if key in counts else dict.fromkeys(names, 0)
        assert caught == {"untranslated": number % 3 == 0, "missing_content": number % 2 == 0}
