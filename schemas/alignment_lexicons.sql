CREATE TABLE alignment_lexicons (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  version STRING NOT NULL COMMENT 'A fingerprint of the corpora that its sample was drawn from. A version never changes',
  pairs BIGINT NOT NULL COMMENT 'How many pairs it was learned from',
  has_evidence BOOLEAN NOT NULL COMMENT 'Whether those were enough, and matched better than shuffled pairs',
  arrays BINARY NOT NULL COMMENT 'Hashes of stems with their counts, as NumPy arrays without pickle. It holds no text'
)
USING DELTA
PARTITIONED BY (lang_pair, version)
COMMENT 'What the scorer alignment has learned about a language pair'
