CREATE TABLE monolingual (
  language STRING NOT NULL COMMENT 'The language of the sentences',
  corpus STRING NOT NULL COMMENT 'The name of the pool',
  sentence_id BIGINT NOT NULL COMMENT 'Ordinal of the file times 2^40, plus the line',
  file STRING NOT NULL COMMENT 'Name of the input file',
  line BIGINT NOT NULL COMMENT 'Line or row in that file, from 1',
  text STRING NOT NULL COMMENT 'The normalised sentence',
  domain STRING NOT NULL COMMENT 'Empty if the pool has none',
  topic STRING NOT NULL COMMENT 'Likewise',
  url STRING NOT NULL COMMENT 'Likewise',
  date STRING NOT NULL COMMENT 'Likewise, as it was written'
)
USING DELTA
PARTITIONED BY (language, corpus)
COMMENT 'Every sentence of every pool'
