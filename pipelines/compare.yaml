# Compares three corpora by the systems that they train: a clean one, a noisy one, and the noisy one after filtering.
#   bitextlake run compare --set langs=en-de --set clean=clean.tsv --set noisy=web.tsv.gz \
#     --set dev=dev.tsv --set test=test.tsv --set preset=tiny
params:
  langs:
  clean:
  noisy:
  dev:
  test:
  preset: paper
  filtered: filtered.tsv.gz
  report: compare.html
steps:
  - ingest: {files: "${dev}", langs: "${langs}", corpus: dev, role: test}
  - ingest: {files: "${test}", langs: "${langs}", corpus: test, role: test}
  - ingest: {files: "${clean}", langs: "${langs}", corpus: clean}
  - curate: {files: "${noisy}", langs: "${langs}", corpus: noisy, scorer: lexacc, out: "${filtered}"}
  - ingest: {files: "${filtered}", langs: "${langs}", corpus: filtered}
  - experiment:
      experiment: "compare.${preset}"
      langs: "${langs}"
      corpus: [clean, noisy, filtered]
      dev: dev
      testset: test
      preset: "${preset}"
  - report: {langs: "${langs}", out: "${report}"}
