CREATE TABLE oov (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  corpus STRING NOT NULL COMMENT 'As in pairs',
  scorer STRING NOT NULL COMMENT 'As in scores',
  baseline STRING NOT NULL COMMENT 'The corpora that the bucket is added to, separated by commas',
  testset STRING NOT NULL COMMENT 'As in testsets',
  kind STRING NOT NULL COMMENT 'As in buckets, or baseline for the baseline alone',
  low DOUBLE COMMENT 'As in buckets',
  high DOUBLE COMMENT 'As in buckets',
  side STRING NOT NULL COMMENT 'source or reference, in the direction of the test set',
  tokens BIGINT NOT NULL COMMENT 'Running words of that side of the test set',
  types BIGINT NOT NULL COMMENT 'Its distinct words',
  unknown_tokens BIGINT NOT NULL COMMENT 'Running words that neither the baseline nor the bucket has',
  unknown_types BIGINT NOT NULL COMMENT 'Distinct words that neither has',
  token_percent DOUBLE NOT NULL COMMENT 'unknown_tokens as a percentage of tokens',
  type_percent DOUBLE NOT NULL COMMENT 'unknown_types as a percentage of types'
)
USING DELTA
PARTITIONED BY (lang_pair, corpus, scorer)
COMMENT 'The words of a test set that training data lacks, with and without each bucket'
