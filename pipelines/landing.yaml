# For a scheduler: takes in what is new or changed in a folder, and otherwise does nothing.
#   bitextlake run landing --set folder=/data/incoming --set langs=en-de --set out=/data/clean.tsv.gz
params:
  folder:
  langs:
  corpus: landing
  out:
steps:
  - ingest: {files: "${folder}", langs: "${langs}", corpus: "${corpus}", sync: true}
  - check: {langs: "${langs}", corpus: "${corpus}"}
  - dedup: {langs: "${langs}", corpus: "${corpus}"}
  - export: {langs: "${langs}", corpus: "${corpus}", out: "${out}"}
