CREATE TABLE recommendations (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  experiment STRING NOT NULL COMMENT 'A staggered experiment',
  direction STRING NOT NULL COMMENT 'The source and the target language',
  extra STRING NOT NULL COMMENT 'The corpus that was added to the baseline',
  scorer STRING NOT NULL COMMENT 'As in scores',
  threshold DOUBLE NOT NULL COMMENT 'The least score of the bucket that did best on held-out data',
  method STRING NOT NULL COMMENT 'How that bucket was added',
  system STRING NOT NULL COMMENT 'The system that was trained so, with the first seed',
  metric STRING NOT NULL COMMENT 'The first metric of the experiment',
  gain DOUBLE NOT NULL COMMENT 'Its difference on the test set from the language model alone, or without one from the baseline',
  gain_low DOUBLE NOT NULL COMMENT 'The lower end of its 95% interval, over lines and seeds',
  gain_high DOUBLE NOT NULL COMMENT 'Its upper end',
  p_value DOUBLE NOT NULL COMMENT 'As in comparisons',
  total_gain DOUBLE NOT NULL COMMENT 'Its difference from the baseline',
  total_gain_low DOUBLE NOT NULL COMMENT 'The lower end of its 95% interval',
  total_gain_high DOUBLE NOT NULL COMMENT 'Its upper end',
  verdict STRING NOT NULL COMMENT 'better if both intervals say so, language_model_only if only the second does, or not_better',
  command STRING NOT NULL COMMENT 'The export of the baseline with that bucket',
  best_f1_threshold DOUBLE COMMENT 'Where mining had its best F1, if gold pairs were given',
  correlations MAP<STRING, DOUBLE> NOT NULL COMMENT 'Between the lower edges and the test scores of each kind of bucket and method'
)
USING DELTA
PARTITIONED BY (lang_pair, experiment, direction)
COMMENT 'The threshold that each staggered experiment chose, and what it gained'
