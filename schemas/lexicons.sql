CREATE TABLE lexicons (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  version INT NOT NULL COMMENT 'From 1 within a language pair. A version never changes',
  language STRING NOT NULL COMMENT 'The language of entry. For a weight, the one that its direction starts from',
  kind STRING NOT NULL COMMENT 'translation, function_word, ending, weight, or original_weight for those of the 2012 features',
  entry STRING NOT NULL COMMENT 'The word or ending. For a weight, f1 to f5',
  translation STRING COMMENT 'A word of the other language',
  value DOUBLE COMMENT 'The probability of translation given entry, or the weight'
)
USING DELTA
PARTITIONED BY (lang_pair, version)
COMMENT 'Everything that LEXACC knows about a language pair'
