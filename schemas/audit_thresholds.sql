CREATE TABLE audit_thresholds (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  audit STRING NOT NULL COMMENT 'The name of the audit',
  corpus STRING NOT NULL COMMENT 'The corpus or test set',
  scorer STRING NOT NULL COMMENT 'As in scores',
  predicted BOOLEAN NOT NULL COMMENT 'The scorer was learned from labels',
  threshold DOUBLE NOT NULL COMMENT 'The least score',
  labelled BIGINT NOT NULL COMMENT 'Labelled items that reach it',
  precision DOUBLE NOT NULL COMMENT 'The estimated share of good pairs among those that do',
  ci_low DOUBLE NOT NULL COMMENT 'The lower end of its 95% interval',
  ci_high DOUBLE NOT NULL COMMENT 'Its upper end',
  pairs BIGINT NOT NULL COMMENT 'The pairs that reach it'
)
USING DELTA
PARTITIONED BY (lang_pair, audit)
COMMENT 'What each threshold of each scorer would keep'
