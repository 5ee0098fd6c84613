CREATE TABLE overlap (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  corpus STRING NOT NULL COMMENT 'As in pairs',
  other STRING NOT NULL COMMENT 'The corpus that it is compared with',
  pairs BIGINT NOT NULL COMMENT 'Distinct pairs of corpus, by key',
  shared_source BIGINT NOT NULL COMMENT 'Those whose source key occurs in other',
  shared_target BIGINT NOT NULL COMMENT 'Those whose target key occurs in other',
  shared_either BIGINT NOT NULL COMMENT 'Those whose source key or target key occurs in other',
  shared_pair BIGINT NOT NULL COMMENT 'Those that other holds as a pair',
  percent DOUBLE NOT NULL COMMENT 'shared_either as a percentage of pairs',
  new_pairs BIGINT NOT NULL COMMENT 'What corpus adds to other: pairs minus shared_pair',
  unique_pairs BIGINT NOT NULL COMMENT 'What corpus adds to all other corpora together. The same for every other'
)
USING DELTA
PARTITIONED BY (lang_pair)
COMMENT 'How much of each corpus is in each other one'
