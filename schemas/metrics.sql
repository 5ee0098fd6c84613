CREATE TABLE metrics (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  testset STRING NOT NULL COMMENT 'As in testsets',
  direction STRING NOT NULL COMMENT 'The source and the target language',
  system STRING NOT NULL COMMENT 'The name of a trained system or a model, or of the file of hypotheses',
  metric STRING NOT NULL COMMENT 'As given to --metric, such as bleu',
  score DOUBLE NOT NULL COMMENT 'On the scale of the metric itself. For an error rate, lower is better',
  ci_low DOUBLE NOT NULL COMMENT 'The lower end of the 95% bootstrap interval',
  ci_high DOUBLE NOT NULL COMMENT 'Its upper end',
  signature STRING NOT NULL COMMENT 'The settings of the metric. Scores are comparable only if this is the same',
  content STRING NOT NULL COMMENT 'A hash of the sources and references',
  lines BIGINT NOT NULL COMMENT 'The number of segments',
  truncated BIGINT NOT NULL COMMENT 'Translations with that flag',
  empty BIGINT NOT NULL COMMENT 'Likewise',
  looping BIGINT NOT NULL COMMENT 'Likewise',
  wrong_language BIGINT NOT NULL COMMENT 'Likewise',
  resamples ARRAY<DOUBLE> NOT NULL COMMENT 'The score on each bootstrap resample. All systems get the same ones'
)
USING DELTA
PARTITIONED BY (lang_pair, testset, direction, system, metric)
COMMENT 'The score of each system on each test set'
