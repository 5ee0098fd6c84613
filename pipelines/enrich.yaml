# From comparable documents to buckets in the report, with a lexicon learned from a baseline corpus:
#   bitextlake run enrich --set langs=en-de --set baseline=train.tsv.gz --set test=test.tsv \
#     --set src=docs/en --set tgt=docs/de
params:
  langs:
  baseline:
  test:
  src:
  tgt:
  report: enrich.html
steps:
  - ingest: {files: "${baseline}", langs: "${langs}", corpus: baseline}
  - ingest: {files: "${test}", langs: "${langs}", corpus: test, role: test}
  - check: {langs: "${langs}", corpus: baseline}
  - lexicon: {langs: "${langs}", corpus: baseline, label: baseline}
  - mine: {langs: "${langs}", corpus: mined, src: "${src}", tgt: "${tgt}", lexicon: baseline}
  - check: {langs: "${langs}", corpus: mined}
  - bucket: {langs: "${langs}", corpus: mined, scorer: margin, baseline: baseline, testset: test}
  - report: {langs: "${langs}", corpus: mined, out: "${report}"}
