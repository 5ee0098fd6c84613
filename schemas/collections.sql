CREATE TABLE collections (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  corpus STRING NOT NULL COMMENT 'A mined corpus',
  language STRING NOT NULL COMMENT 'The language of the collection',
  doc STRING NOT NULL COMMENT 'The name or id of the document',
  line BIGINT NOT NULL COMMENT 'The line of the document, from 1',
  text STRING NOT NULL COMMENT 'The normalised sentence'
)
USING DELTA
PARTITIONED BY (lang_pair, corpus)
COMMENT 'Every sentence of the documents that a corpus was mined from'
