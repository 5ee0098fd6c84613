CREATE TABLE difficulty (
  language STRING NOT NULL COMMENT 'The language of the sentences',
  corpus STRING NOT NULL COMMENT 'The name of the pool, corpus or test set',
  source STRING NOT NULL COMMENT 'Which of those it is, or candidates for those of testset',
  pivot STRING NOT NULL COMMENT 'The language that it went through',
  text STRING NOT NULL COMMENT 'The sentence',
  pivot_text STRING NOT NULL COMMENT 'Its translation',
  restored STRING NOT NULL COMMENT 'The translation of that',
  difficulty DOUBLE COMMENT '1 less the BERTScore recall of restored against text. Null if truncated',
  truncated BOOLEAN NOT NULL COMMENT 'A text was cut to the limit of a model, or an output was stopped'
)
USING DELTA
PARTITIONED BY (language, corpus, source, pivot)
COMMENT 'The round trip of each distinct sentence through each pivot'
