"""Normalising, checking, near deduplication and writing out, against OpusFilter doing the same.

    python -m benchmarks.curation CORPUS.tsv.gz... [--pairs 5000000] [--slice 250000] [--lid-model lid.176.ftz]

Both use CLD2 or, with --lid-model, that fastText file. OpusFilter gets the first pairs of the same corpus.
"""

import json
from pathlib import Path

from benchmarks.generate import write
from benchmarks.measure import bitextlake, measure, peer_python
from benchmarks.setting import arguments, first_lines, print_ratios, run_folder


def main() -> None:
    parser = arguments(__doc__, peers=250_000)
    parser.add_argument("--lid-model", type=Path)
    options = parser.parse_args()
    model = options.lid_model and str(options.lid_model.absolute())
    python = peer_python(options.work, "curation")
    with run_folder(options) as (run, pairs):
        write(run / "all.tsv", pairs)
        lines = first_lines(run / "all.tsv", options.slice)
        for side, code in enumerate(("en", "de")):
            (run / f"raw.{code}").write_bytes(b"".join(line[:-1].split(b"\t")[side] + b"\n" for line in lines))
        # JSON is YAML too.
        (run / "ours.yaml").write_text(json.dumps(_our_pipeline(run, model)))
        ours = measure(bitextlake("run", run / "ours.yaml"), run / "ours.log")
        (run / "theirs.yaml").write_text(json.dumps(_their_pipeline(run, model)))
        theirs = measure([python.with_name("opusfilter"), run / "theirs.yaml"], run / "theirs.log")
        kept = (run / "clean.en").read_bytes().count(b"\n")
    print_ratios(("bitextlake", options.pairs, ours), [("OpusFilter", len(lines), theirs)])
    print(f"\n{ours.output.splitlines()[-1]}\nOpusFilter kept {kept:,}.")


def _our_pipeline(run: Path, model: str | None) -> dict[str, object]:
    steps = [
        {"ingest": {"files": str(run / "all.tsv"), "langs": "en-de", "corpus": "all"}},
        {"check": {"lid_model": model, "skip": "misaligned"}},
        {"dedup": {"fuzzy": False}},
        {"export": {"langs": "en-de", "out": str(run / "ours.{lang}")}},
    ]
    return {"lake": str(run / "lake"), "steps": steps}


def _their_pipeline(run: Path, model: str | None) -> dict[str, object]:
    """Its nearest rules to ours. It gets none for copies or repetition, since its filters for them are very slow."""
    languages = {"languages": ["en", "de"]}
    filters = [
        {"LengthFilter": {"unit": "char", "min_length": 1, "max_length": 1000}},
        {"LengthRatioFilter": {"unit": "char", "threshold": 1.7}},
        {"NonZeroNumeralsFilter": {}},
        {"HtmlTagFilter": {}},
        {"AlphabetRatioFilter": {"threshold": 0.5}},
        {"FastTextFilter": {**languages, "model_path": model}} if model else {"Cld2Filter": languages},
    ]
    stages = [
        ("preprocess", "raw", "tidy", {"preprocessors": [{"WhitespaceNormalizer": {}}]}),
        ("filter", "tidy", "passed", {"filters": filters}),
        ("remove_duplicates", "passed", "clean", {"letters_only": True, "lowercase": True}),
    ]
    steps = [
        {"type": kind, "parameters": {"inputs": _sides(read), "outputs": _sides(written), **parameters}}
        for kind, read, written, parameters in stages
    ]
    return {"common": {"output_directory": str(run)}, "steps": steps}


def _sides(name: str) -> list[str]:
    return [f"{name}.en", f"{name}.de"]


if __name__ == "__main__":
    main()
