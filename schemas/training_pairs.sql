CREATE TABLE training_pairs (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  system STRING NOT NULL COMMENT 'The name given to train. An experiment names its own',
  direction STRING NOT NULL COMMENT 'The source and the target language',
  corpus STRING NOT NULL COMMENT 'The corpus that the pair came from',
  pair_id BIGINT NOT NULL COMMENT 'Its id there at that time',
  position BIGINT NOT NULL COMMENT 'Sorts the pairs as Marian got them',
  src STRING NOT NULL COMMENT 'The text in the source language of the system',
  tgt STRING NOT NULL COMMENT 'The text in its target language',
  raw_src STRING COMMENT 'As in pairs, for the source language. Test sets that come later are matched against it too',
  raw_tgt STRING COMMENT 'Likewise, for the target language'
)
USING DELTA
PARTITIONED BY (lang_pair, system, direction)
COMMENT 'The exact text that each system was trained on'
