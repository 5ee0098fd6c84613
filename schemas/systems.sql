CREATE TABLE systems (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  system STRING NOT NULL COMMENT 'The name given to train. An experiment names its own',
  direction STRING NOT NULL COMMENT 'The source and the target language',
  kind STRING NOT NULL COMMENT 'neural or phrase',
  corpora ARRAY<STRING> NOT NULL COMMENT 'The corpora that its pairs came from',
  selection STRING NOT NULL COMMENT 'Which of their pairs',
  options STRING NOT NULL COMMENT 'All the options that chose its text, as JSON',
  pairs BIGINT NOT NULL COMMENT 'Its rows in training_pairs',
  test_matches BIGINT NOT NULL COMMENT 'Pairs left out for matching a test set',
  dev STRING NOT NULL COMMENT 'The test set that it was tuned on, or that decided when to stop',
  dev_bleu DOUBLE NOT NULL COMMENT 'The BLEU of the system on it. For a neural one, with greedy search',
  history ARRAY<DOUBLE> NOT NULL COMMENT 'That BLEU after each epoch, or untuned and after each round of tuning',
  preset STRING COMMENT 'Neural: paper or tiny',
  marian MAP<STRING, STRING> COMMENT 'Neural: the options of Marian, but for those of the device',
  best_epoch INT COMMENT 'Neural: the epoch whose model was kept',
  updates BIGINT COMMENT 'Neural: batches in all epochs',
  weights MAP<STRING, DOUBLE> COMMENT 'Phrase-based: the weight of each feature',
  lm_weights MAP<STRING, DOUBLE> COMMENT 'Phrase-based: the share of each text in the language model',
  perplexity DOUBLE COMMENT 'Phrase-based: that of the language model on the known words of the dev set',
  seconds DOUBLE NOT NULL COMMENT 'The time in training and tuning, without the parts that it found ready',
  folder STRING NOT NULL COMMENT 'Where the model is, within the lake',
  trained_at TIMESTAMP NOT NULL COMMENT 'When it was finished'
)
USING DELTA
PARTITIONED BY (lang_pair, system, direction)
COMMENT 'The systems that were trained here'
