CREATE TABLE mean_difficulty (
  language STRING NOT NULL COMMENT 'The language of the sentences',
  corpus STRING NOT NULL COMMENT 'The name of the pool, corpus or test set',
  source STRING NOT NULL COMMENT 'Which of those it is, or candidates for those of testset',
  text STRING NOT NULL COMMENT 'The sentence',
  pivots ARRAY<STRING> NOT NULL COMMENT 'The pivots',
  difficulty DOUBLE COMMENT 'The mean. Null if any round trip was truncated'
)
USING DELTA
PARTITIONED BY (language, corpus, source)
COMMENT 'The difficulty of each distinct sentence over the pivots of the latest run'
