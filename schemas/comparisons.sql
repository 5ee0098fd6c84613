CREATE TABLE comparisons (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  testset STRING NOT NULL COMMENT 'As in testsets',
  direction STRING NOT NULL COMMENT 'The source and the target language',
  metric STRING NOT NULL COMMENT 'As given to --metric, such as bleu',
  system STRING NOT NULL COMMENT 'The name of a trained system or a model, or of the file of hypotheses',
  baseline STRING NOT NULL COMMENT 'The other system',
  difference DOUBLE NOT NULL COMMENT 'The score of system, less that of baseline',
  ci_low DOUBLE NOT NULL COMMENT 'The lower end of its 95% interval',
  ci_high DOUBLE NOT NULL COMMENT 'Its upper end',
  p_value DOUBLE NOT NULL COMMENT 'Two-sided, and not corrected for the number of comparisons'
)
USING DELTA
PARTITIONED BY (lang_pair, testset, direction)
COMMENT 'Paired bootstrap between every two systems with the same signature'
