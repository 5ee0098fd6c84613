# The scripts of each language are CLDR's, with these changes.

# Corpora are published in these too, as FLORES-200, OPUS and the translations of free software show.
also_written_in:
  ace: [Arab]
  bjn: [Arab]
  cnr: [Latn, Cyrl]
  cr: [Latn]
  crh: [Latn]
  gag: [Cyrl]
  hak: [Latn]
  kk: [Latn]
  kr: [Arab]
  lad: [Latn]
  min: [Arab]
  nan: [Latn]
  sh: [Latn, Cyrl]
  syl: [Sylo]
  tk: [Cyrl]
  tmh: [Tfng]
  tt: [Latn]
  tzm: [Tfng]

# CLDR has locales for these transcriptions. A corpus that is meant to be in one says so in --langs.
only_if_named:
  en: [Dsrt, Shaw]
  hi: [Latn]
  zh: [Latn]

# What `checks` calls the texts of a script, where that is more or other than its own code.
measured_as:
  Hans: [Hans, Hani]
  Hant: [Hant, Hani]
  Hntl: [Hant, Hani, Latn]
  Hani: [Hani, Hans, Hant]
  Hanb: [Hani, Hans, Hant, Bopo]
  Jpan: &japanese [Jpan, Hani, Hans, Hant]
  Hira: *japanese
  Kana: *japanese
  Hrkt: *japanese
  Kore: &korean [Hang, Hani, Hans, Hant]
  Hang: *korean
  Jamo: *korean
  Aran: [Arab]
  Cyrs: [Cyrl]
  Geok: [Geor]
  Latf: [Latn]
  Latg: [Latn]
  Syre: [Syrc]
  Syrj: [Syrc]
  Syrn: [Syrc]

# By language and script, the fix that converts a text to it.
conversions:
  zh: &chinese {Hans: simplify, Hant: traditionalise}
  yue: *chinese
  sr: &serbian {Latn: serbian_latin, Cyrl: serbian_cyrillic}
  bs: *serbian
  cnr: *serbian
  sh: *serbian
