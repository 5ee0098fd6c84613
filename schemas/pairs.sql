CREATE TABLE pairs (
  lang_pair STRING NOT NULL COMMENT 'The two languages, English first and otherwise alphabetical',
  corpus STRING NOT NULL COMMENT 'The name given at ingest',
  pair_id BIGINT NOT NULL COMMENT 'Ordinal of the file times 2^40, plus the line. Unique within a corpus, in input order',
  file STRING NOT NULL COMMENT 'Name of the input file. For line-parallel input, the one given as source',
  line BIGINT NOT NULL COMMENT 'Line in that file, from 1',
  src STRING NOT NULL COMMENT 'Normalised and repaired text in the first language of lang_pair',
  tgt STRING NOT NULL COMMENT 'Normalised and repaired text in the second language of lang_pair',
  raw_src STRING COMMENT 'src as it was read. Null if it is unchanged',
  raw_tgt STRING COMMENT 'tgt as it was read. Null if it is unchanged',
  publisher_score DOUBLE COMMENT 'The score that came with the corpus',
  meta MAP<STRING, STRING> COMMENT 'All other input columns, by name or else by number from 1',
  src_hash BINARY NOT NULL COMMENT 'XXH3-128 of the key of src',
  tgt_hash BINARY NOT NULL COMMENT 'XXH3-128 of the key of tgt',
  src_tokens INT NOT NULL COMMENT 'Space-separated tokens in src',
  tgt_tokens INT NOT NULL COMMENT 'Space-separated tokens in tgt',
  src_fixes ARRAY<STRING> COMMENT 'The fixes that changed src. Null if none did',
  tgt_fixes ARRAY<STRING> COMMENT 'The fixes that changed tgt. Null if none did'
)
USING DELTA
PARTITIONED BY (lang_pair, corpus)
COMMENT 'Every usable input line'
TBLPROPERTIES ('delta.dataSkippingStatsColumns' = 'pair_id,line')
