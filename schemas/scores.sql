CREATE TABLE scores (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  corpus STRING NOT NULL COMMENT 'As in pairs',
  scorer STRING NOT NULL COMMENT 'The name that the scores are stored under, such as lexacc. Those of quality are predictions, not labels',
  pair_id BIGINT NOT NULL COMMENT 'As in pairs',
  score DOUBLE NOT NULL COMMENT 'Higher is better. Computed scores are rounded to six decimals',
  features ARRAY<FLOAT> COMMENT 'lexacc: f1 to f5 from src to tgt, then from tgt to src. labse: 1 if a side was cut short, else 0'
)
USING DELTA
PARTITIONED BY (lang_pair, corpus, scorer)
COMMENT 'How well the two sides of a pair translate each other, by each scorer'
TBLPROPERTIES ('delta.dataSkippingStatsColumns' = 'pair_id')
