# From a pool of sentences to a test set in translators' formats, and its report:
#   bitextlake run testset --set langs=zh-en --set pool=pool.tsv
# Set forward and backward to use two systems in place of one multilingual model.
params:
  langs:
  pool:
  name: hard
  size: 2500
  forward: facebook/m2m100_418M
  backward: facebook/m2m100_418M
  folder: translators
  report: testset.html
steps:
  - testset:
      files: "${pool}"
      langs: "${langs}"
      testset: "${name}"
      size: "${size}"
      forward: "${forward}"
      backward: "${backward}"
  - testset export:
      langs: "${langs}"
      testset: "${name}"
      out: ["${folder}/${name}.${langs}.xlsx", "${folder}/${name}.${langs}.xlf", "${folder}/${name}.${langs}.txt"]
  - report: {langs: "${langs}", out: "${report}"}
