CREATE TABLE seen_lines (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  testset STRING NOT NULL COMMENT 'As in testsets',
  direction STRING NOT NULL COMMENT 'The source and the target language',
  system STRING NOT NULL COMMENT 'The name of a trained system or a model, or of the file of hypotheses',
  line BIGINT NOT NULL COMMENT 'As in testsets',
  corpus STRING NOT NULL COMMENT 'The corpus of the closest training pair',
  pair_id BIGINT NOT NULL COMMENT 'That pair, or in monolingual text its line',
  similarity DOUBLE NOT NULL COMMENT 'As in duplicates'
)
USING DELTA
PARTITIONED BY (lang_pair, testset, direction, system)
COMMENT 'Lines of a test set that match the training data of a system'
