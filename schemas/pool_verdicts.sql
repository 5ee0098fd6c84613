CREATE TABLE pool_verdicts (
  language STRING NOT NULL COMMENT 'The language of the sentences',
  testset STRING NOT NULL COMMENT 'The name of the set',
  corpus STRING NOT NULL COMMENT 'The name of the pool',
  sentence_id BIGINT NOT NULL COMMENT 'As in monolingual',
  reason STRING COMMENT 'blocked, too_long, meaningless, too_short, wrong_language, no_domain, duplicate, in_training or not_drawn. Null for a candidate'
)
USING DELTA
PARTITIONED BY (language, testset)
COMMENT 'Why each sentence of a pool is not a candidate for a set'
