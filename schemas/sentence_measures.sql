CREATE TABLE sentence_measures (
  language STRING NOT NULL COMMENT 'The language of the sentences',
  corpus STRING NOT NULL COMMENT 'The name of the pool',
  sentence_id BIGINT NOT NULL COMMENT 'As in monolingual',
  length INT NOT NULL COMMENT 'Characters',
  frequency DOUBLE NOT NULL COMMENT 'The natural log of the product of the shares that its words have in the pool',
  depth INT COMMENT 'Levels in its dependency tree. Null if it was not parsed',
  svo INT COMMENT 'Words that have both a subject and an object'
)
USING DELTA
PARTITIONED BY (language, corpus)
COMMENT 'What testset measured about each sentence of a pool'
