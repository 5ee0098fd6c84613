CREATE TABLE labels (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  audit STRING NOT NULL COMMENT 'The name of the audit',
  annotator STRING NOT NULL COMMENT 'Who gave it',
  channel STRING NOT NULL COMMENT 'page or file. If an annotator has both for an item, the later counts',
  item STRING NOT NULL COMMENT 'As in audit_items',
  corpus STRING NOT NULL COMMENT 'The corpus or test set',
  pair_id BIGINT NOT NULL COMMENT 'As in audit_items',
  label STRING NOT NULL COMMENT 'A label of the scheme',
  flags ARRAY<STRING> NOT NULL COMMENT 'Its flags',
  comment STRING NOT NULL COMMENT 'Empty if there is none',
  labelled_at TIMESTAMP NOT NULL COMMENT 'When it was given on the page, or imported'
)
USING DELTA
PARTITIONED BY (lang_pair, audit, annotator, channel)
COMMENT 'The labels that people gave. No prediction is ever stored here'
