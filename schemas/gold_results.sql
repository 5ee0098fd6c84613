CREATE TABLE gold_results (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  corpus STRING NOT NULL COMMENT 'A mined corpus',
  threshold DOUBLE NOT NULL COMMENT 'The least margin, in steps of 0.01',
  mined BIGINT NOT NULL COMMENT 'Pairs that reach it',
  correct BIGINT NOT NULL COMMENT 'Gold pairs among them',
  gold BIGINT NOT NULL COMMENT 'All distinct gold pairs',
  precision DOUBLE NOT NULL COMMENT 'correct as a percentage of mined',
  recall DOUBLE NOT NULL COMMENT 'correct as a percentage of gold',
  f1 DOUBLE NOT NULL COMMENT 'Their harmonic mean'
)
USING DELTA
PARTITIONED BY (lang_pair, corpus)
COMMENT 'How well mine found the pairs that were known to be there'
