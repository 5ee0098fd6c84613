CREATE TABLE buckets (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  corpus STRING NOT NULL COMMENT 'As in pairs',
  scorer STRING NOT NULL COMMENT 'As in scores',
  kind STRING NOT NULL COMMENT 'interval, or cumulative for all the intervals from low upward',
  low DOUBLE NOT NULL COMMENT 'The least score of the bucket',
  high DOUBLE NOT NULL COMMENT 'Its scores are below this, except that the top interval holds its high too',
  pairs BIGINT NOT NULL COMMENT 'Pairs with a score in the bucket that are kept, or dropped only for this score'
)
USING DELTA
PARTITIONED BY (lang_pair, corpus, scorer)
COMMENT 'How many pairs each range of a score has'
