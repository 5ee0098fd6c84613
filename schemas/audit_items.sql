CREATE TABLE audit_items (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  audit STRING NOT NULL COMMENT 'The name of the audit',
  item STRING NOT NULL COMMENT 'An id that tells nothing of the pair',
  corpus STRING NOT NULL COMMENT 'The corpus or test set',
  pair_id BIGINT NOT NULL COMMENT 'Its id there at that time, or its line in a test set',
  src STRING NOT NULL COMMENT 'As in pairs, or the source of the test set',
  tgt STRING NOT NULL COMMENT 'As in pairs, or the first reference',
  stratum INT NOT NULL COMMENT 'Its score bucket, from 0, or -1 without a score. 0 in a plain sample',
  annotators ARRAY<STRING> NOT NULL COMMENT 'Who was given it. Empty if it was imported with its label'
)
USING DELTA
PARTITIONED BY (lang_pair, audit)
COMMENT 'The pairs of each audit, as the annotators saw them'
