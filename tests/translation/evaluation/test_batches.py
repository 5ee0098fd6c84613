from bitextlake.lake import Facts, Target
from bitextlake.translation.evaluation import batches
from bitextlake.translation.tables import TRANSLATIONS, TranslationKey


def test_a_batch_ends_with_a_costly_result_or_with_too_many_rows(monkeypatch):
    monkeypatch.setattr(batches, "_MOST_ROWS", 10)
    results = (
        batches.Result(Target(TRANSLATIONS, TranslationKey("", "", "", name)), Facts(), [{}] * rows, name == "b")
        for name, rows in zip("abcdef", [1, 1, 6, 6, 6, 1], strict=True)
    )
    names = ["".join(target.key.system for target, _ in output.made) for output in batches.in_batches(results)]
    assert names == ["ab", "cd", "ef"]
