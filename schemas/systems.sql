CREATE TABLE systems (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  system STRING NOT NULL COMMENT 'The name given to train. An experiment names its own',
  direction STRING NOT NULL COMMENT 'The source and the target language',
  preset STRING NOT NULL COMMENT 'paper or tiny',
  corpora ARRAY<STRING> NOT NULL COMMENT 'The corpora that its pairs came from',
  selection STRING NOT NULL COMMENT 'Which of their pairs',
  options STRING NOT NULL COMMENT 'All the options that chose the pairs, as JSON',
  marian MAP<STRING, STRING> NOT NULL COMMENT 'The options of Marian, but for those of the device',
  pairs BIGINT NOT NULL COMMENT 'Its rows in training_pairs',
  test_matches BIGINT NOT NULL COMMENT 'Pairs left out for matching a test set',
  dev STRING NOT NULL COMMENT 'The test set that decided when to stop',
  dev_bleu DOUBLE NOT NULL COMMENT 'The greedy BLEU of the system on it',
  history ARRAY<DOUBLE> NOT NULL COMMENT 'That BLEU after each epoch',
  best_epoch INT NOT NULL COMMENT 'The epoch whose model was kept',
  updates BIGINT NOT NULL COMMENT 'Batches in all epochs',
  seconds DOUBLE NOT NULL COMMENT 'The time in training and validation',
  folder STRING NOT NULL COMMENT 'Where the model is, within the lake',
  trained_at TIMESTAMP NOT NULL COMMENT 'When it was finished'
)
USING DELTA
PARTITIONED BY (lang_pair, system, direction)
COMMENT 'The systems that were trained here'
