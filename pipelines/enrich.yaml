# The ACCURAT report from end to end: mines comparable documents with a lexicon learned from a baseline corpus, trains a
# phrase-based system with each score bucket, and recommends a threshold.
#   bitextlake run enrich --set langs=en-de --set baseline=train.tsv.gz --set dev=dev.tsv --set test=test.tsv \
#     --set src=docs/en --set tgt=docs/de
params:
  langs:
  baseline:
  dev:
  test:
  src:
  tgt:
  gold: []
  min_score: 0.1
  step: 0.1
  method: []
  rounds: 10
  report: enrich.html
steps:
  - ingest: {files: "${baseline}", langs: "${langs}", corpus: baseline}
  - ingest: {files: "${dev}", langs: "${langs}", corpus: dev, role: test}
  - ingest: {files: "${test}", langs: "${langs}", corpus: test, role: test}
  - check: {langs: "${langs}", corpus: baseline, skip: misaligned}
  - lexicon: {langs: "${langs}", corpus: baseline, label: baseline}
  - mine:
      langs: "${langs}"
      corpus: mined
      src: "${src}"
      tgt: "${tgt}"
      lexicon: baseline
      min_score: "${min_score}"
      gold: "${gold}"
  - check: {langs: "${langs}", corpus: mined}
  - bucket: {langs: "${langs}", corpus: mined, scorer: margin, step: "${step}", baseline: baseline, testset: test}
  - experiment:
      langs: "${langs}"
      design: staggered
      experiment: enrich
      kind: phrase
      baseline: baseline
      corpus: mined
      scorer: margin
      method: "${method}"
      rounds: "${rounds}"
      dev: dev
      testset: test
  - report: {langs: "${langs}", corpus: mined, out: "${report}"}
