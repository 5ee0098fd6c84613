CREATE TABLE segment_scores (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  testset STRING NOT NULL COMMENT 'As in testsets',
  direction STRING NOT NULL COMMENT 'The source and the target language',
  system STRING NOT NULL COMMENT 'The name of a trained system or a model, or of the file of hypotheses',
  metric STRING NOT NULL COMMENT 'As given to --metric, such as bleu',
  line BIGINT NOT NULL COMMENT 'As in testsets',
  score DOUBLE NOT NULL COMMENT 'The score of this line alone',
  statistics ARRAY<DOUBLE> NOT NULL COMMENT 'Their sums over any lines give the score of those'
)
USING DELTA
PARTITIONED BY (lang_pair, testset, direction, system, metric)
COMMENT 'The score of each translated line'
