CREATE TABLE translations (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  testset STRING NOT NULL COMMENT 'As in testsets',
  direction STRING NOT NULL COMMENT 'The source and the target language',
  system STRING NOT NULL COMMENT 'The name of a trained system or a model, or of the file of hypotheses',
  line BIGINT NOT NULL COMMENT 'As in testsets',
  hypothesis STRING NOT NULL COMMENT 'The translation',
  truncated BOOLEAN NOT NULL COMMENT 'The source was cut to the limit of the model, or the output was stopped at its own. False for a file',
  empty BOOLEAN NOT NULL COMMENT 'The source has text, and the translation has none',
  looping BOOLEAN NOT NULL COMMENT 'It repeats itself far more than its source does',
  wrong_language BOOLEAN NOT NULL COMMENT 'CLD2 finds another language in it, and none of the target'
)
USING DELTA
PARTITIONED BY (lang_pair, testset, direction, system)
COMMENT 'What each system made of each line of a test set'
