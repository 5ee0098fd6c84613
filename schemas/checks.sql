CREATE TABLE checks (
  lang_pair STRING NOT NULL COMMENT 'As in pairs',
  corpus STRING NOT NULL COMMENT 'As in pairs',
  pair_id BIGINT NOT NULL COMMENT 'As in pairs',
  src_language STRING NOT NULL COMMENT 'The source language is right, wrong or mixed, too short to tell (short), or unchecked',
  src_lang STRING COMMENT 'Its likeliest language',
  src_share DOUBLE NOT NULL COMMENT 'The evidence for the expected language, from 0 to 1',
  src_script STRING COMMENT 'Its main script as an ISO 15924 code, such as Latn, Hans or Hant. Hani if its Chinese characters fit both. Null without letters',
  src_chars INT NOT NULL COMMENT 'Its characters',
  src_letters INT NOT NULL COMMENT 'Its letters and marks, weighted so that a Chinese character counts as three',
  src_length INT NOT NULL COMMENT 'Those and its digits',
  tgt_language STRING NOT NULL COMMENT 'The target language is right, wrong or mixed, too short to tell (short), or unchecked',
  tgt_lang STRING COMMENT 'Its likeliest language',
  tgt_share DOUBLE NOT NULL COMMENT 'The evidence for the expected language, from 0 to 1',
  tgt_script STRING COMMENT 'Its main script as an ISO 15924 code, such as Latn, Hans or Hant. Hani if its Chinese characters fit both. Null without letters',
  tgt_chars INT NOT NULL COMMENT 'Its characters',
  tgt_letters INT NOT NULL COMMENT 'Its letters and marks, weighted so that a Chinese character counts as three',
  tgt_length INT NOT NULL COMMENT 'Those and its digits',
  copied DOUBLE NOT NULL COMMENT 'The share of character 5-grams that the two keys have in common (Dice)',
  repeated DOUBLE NOT NULL COMMENT 'The share of 5-grams that repeat an earlier one, on the worse side',
  numbers_differ BOOLEAN NOT NULL COMMENT 'Whether the numbers of the two sides disagree in value',
  boilerplate STRING COMMENT 'markup, cookie_notice or navigation, if a side shows signs of one',
  url_share DOUBLE NOT NULL COMMENT 'The share of characters in web and mail addresses, on the worse side',
  letter_share DOUBLE NOT NULL COMMENT 'The share of letters among all but spaces, on the worse side',
  list_density DOUBLE NOT NULL COMMENT 'List items per letter on the side with fewer. 0 unless both have six items',
  garbled BOOLEAN COMMENT 'Whether a side has lost characters to a wrong encoding',
  debris STRING COMMENT 'software or wiki, if a side is a piece of one of those and not language',
  placeholders_differ BOOLEAN COMMENT 'Whether the sides have different placeholders, such as %s',
  src_non_latin STRING COMMENT 'The main script of those letters of src that are not Latin. Null without any',
  tgt_non_latin STRING COMMENT 'The same for tgt',
  is_sentence BOOLEAN COMMENT 'Whether a side ends as a sentence does',
  least_repeated DOUBLE COMMENT 'As repeated, on the better side',
  fuller_side STRING COMMENT 'src, tgt or neither: the side that has more sentences or numbers, or goes on where the other breaks off',
  mismatch STRING COMMENT 'address, name, list or figures, if the sides disagree in one of those'
)
USING DELTA
PARTITIONED BY (lang_pair, corpus)
COMMENT 'What was measured about each pair'
TBLPROPERTIES ('delta.dataSkippingStatsColumns' = 'pair_id')
