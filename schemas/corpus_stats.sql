CREATE TABLE corpus_stats (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  corpus STRING NOT NULL COMMENT 'As in pairs',
  read BIGINT NOT NULL COMMENT 'Input lines: the sum of the next four columns',
  rejected BIGINT NOT NULL COMMENT 'Lines in rejects',
  failed_checks BIGINT COMMENT 'Pairs that failed a rule, thresholds on scores included. Null while findings are stale',
  duplicates BIGINT COMMENT 'Duplicates that failed no rule. Null while findings are stale',
  kept BIGINT COMMENT 'Kept pairs. Null while findings are stale',
  distinct_pairs BIGINT NOT NULL COMMENT 'Distinct pairs by key, whatever the verdicts',
  src_tokens BIGINT NOT NULL COMMENT 'Source tokens of the distinct pairs, each counted at its first line',
  tgt_tokens BIGINT NOT NULL COMMENT 'Target tokens, likewise'
)
USING DELTA
PARTITIONED BY (lang_pair, corpus)
COMMENT 'The size of each corpus'
