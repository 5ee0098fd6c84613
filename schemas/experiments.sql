CREATE TABLE experiments (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  experiment STRING NOT NULL COMMENT 'Its name',
  direction STRING NOT NULL COMMENT 'The source and the target language',
  design STRING NOT NULL COMMENT 'Its design',
  section STRING NOT NULL COMMENT 'The part of the table',
  label STRING NOT NULL COMMENT 'The row in that part',
  selection STRING NOT NULL COMMENT 'Which pairs the cell took',
  pairs BIGINT NOT NULL COMMENT 'How many',
  systems ARRAY<STRING> NOT NULL COMMENT 'Its system for each seed',
  testset STRING NOT NULL COMMENT 'As in testsets',
  metric STRING NOT NULL COMMENT 'bleu, chrf, ter, bertscore or comet',
  signature STRING NOT NULL COMMENT 'As in metrics',
  score DOUBLE NOT NULL COMMENT 'The mean over the seeds',
  ci_low DOUBLE NOT NULL COMMENT 'The lower end of its 95% interval',
  ci_high DOUBLE NOT NULL COMMENT 'Its upper end',
  seed_sd DOUBLE COMMENT 'The standard deviation between seeds. Null for one seed',
  baseline STRING COMMENT 'The first system of the cell that it is compared with. Null for that cell',
  difference DOUBLE COMMENT 'score, less that of the baseline',
  difference_low DOUBLE COMMENT 'The lower end of its 95% interval',
  difference_high DOUBLE COMMENT 'Its upper end',
  p_value DOUBLE COMMENT 'As in comparisons'
)
USING DELTA
PARTITIONED BY (lang_pair, experiment, direction)
COMMENT 'The result of each cell of each experiment'
