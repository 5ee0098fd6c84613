CREATE TABLE quality_models (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  audits ARRAY<STRING> NOT NULL COMMENT 'The audits that it learned from',
  items BIGINT NOT NULL COMMENT 'Their labelled pairs',
  features ARRAY<STRING> NOT NULL COMMENT 'Any of shipped, characters, checks, lexacc and vectors',
  encoder STRING COMMENT 'The model of the vectors',
  auc DOUBLE NOT NULL COMMENT 'For good against the rest, the mean of five folds',
  threshold DOUBLE NOT NULL COMMENT 'The score from which it calls as many pairs good as people did',
  kappa DOUBLE COMMENT 'With the labels, at that threshold',
  human_kappa DOUBLE COMMENT 'Between the annotators',
  rival STRING COMMENT 'The best other scorer',
  rival_auc DOUBLE COMMENT 'Its AUC on the same folds',
  is_better BOOLEAN NOT NULL COMMENT 'It beats that and chance, by a paired bootstrap',
  held_out MAP<STRING, DOUBLE> NOT NULL COMMENT 'The cross-validated prediction for each item',
  weights BINARY NOT NULL COMMENT 'The model, as NumPy arrays without pickle'
)
USING DELTA
PARTITIONED BY (lang_pair)
COMMENT 'The learned scorer of each language pair'
