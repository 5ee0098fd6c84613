CREATE TABLE candidates (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  testset STRING NOT NULL COMMENT 'The name of the set',
  direction STRING NOT NULL COMMENT 'The source and the target language',
  line BIGINT COMMENT 'Its line in the set, from 1. Null if it is not in the set',
  reason STRING COMMENT 'Why not: easier or truncated',
  corpus STRING NOT NULL COMMENT 'The name of the pool',
  sentence_id BIGINT NOT NULL COMMENT 'As in monolingual',
  text STRING NOT NULL COMMENT 'The sentence',
  domain STRING NOT NULL COMMENT 'In lower case',
  topic STRING NOT NULL COMMENT 'Likewise',
  url STRING NOT NULL COMMENT 'As in monolingual',
  date STRING NOT NULL COMMENT 'Likewise',
  length INT NOT NULL COMMENT 'Characters',
  frequency DOUBLE NOT NULL COMMENT 'The natural log of the product of the shares that its words have in the pool',
  depth INT COMMENT 'Levels in its dependency tree. Null if it was not parsed',
  svo INT COMMENT 'Words that have both a subject and an object',
  difficulty DOUBLE COMMENT 'Through the target language or, for a shared set, the mean'
)
USING DELTA
PARTITIONED BY (lang_pair, testset, direction)
COMMENT 'The sentences that were drawn for a set, and which of them are in it'
