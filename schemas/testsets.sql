CREATE TABLE testsets (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  testset STRING NOT NULL COMMENT 'The name given at ingest',
  direction STRING NOT NULL COMMENT 'The languages of src and of the references, in that order',
  line BIGINT NOT NULL COMMENT 'The number of the segment, from 1',
  src STRING NOT NULL COMMENT 'The source, as published',
  references ARRAY<STRING> NOT NULL COMMENT 'Its translations, as published'
)
USING DELTA
PARTITIONED BY (lang_pair, testset)
COMMENT 'Every line of every test set'
