# From corpora to a verdict on each. Run it to draw the sample, have that labelled, and run it again:
#   bitextlake run audit --set langs=en-de --set files=corpora/
#   bitextlake audit serve
params:
  langs:
  files:
  size: 200
  precision: 0.9
  report: audit.html
steps:
  - ingest: {files: "${files}", langs: "${langs}", corpus_per_file: true}
  - check: {langs: "${langs}"}
  - audit sample: {langs: "${langs}", size: "${size}"}
  - audit results: {langs: "${langs}", audit: paper, precision: "${precision}"}
  - report: {langs: "${langs}", out: "${report}"}
