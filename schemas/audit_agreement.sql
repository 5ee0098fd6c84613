CREATE TABLE audit_agreement (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  audit STRING NOT NULL COMMENT 'The name of the audit',
  first STRING NOT NULL COMMENT 'One annotator',
  second STRING NOT NULL COMMENT 'The other',
  items BIGINT NOT NULL COMMENT 'Items that both labelled',
  agreement DOUBLE NOT NULL COMMENT 'The share with the same label',
  kappa DOUBLE COMMENT 'The kappa of Cohen. Null if both gave only one label',
  kappa_low DOUBLE COMMENT 'The lower end of its 95% bootstrap interval',
  kappa_high DOUBLE COMMENT 'Its upper end',
  good_kappa DOUBLE COMMENT 'Kappa for good against the rest',
  confusion ARRAY<ARRAY<BIGINT>> NOT NULL COMMENT 'Counts by the label of first and then of second, in the order of the scheme'
)
USING DELTA
PARTITIONED BY (lang_pair, audit)
COMMENT 'How far each two annotators agree'
