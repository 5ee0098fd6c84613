CREATE TABLE runs (
  run_id STRING NOT NULL COMMENT 'Shared by the jobs of one command',
  job STRING NOT NULL COMMENT 'The name of the job',
  options STRING NOT NULL COMMENT 'All options, as JSON',
  fingerprints MAP<STRING, STRING> NOT NULL COMMENT 'Of each slice that the job wrote',
  table_versions MAP<STRING, BIGINT> NOT NULL COMMENT 'The Delta version that the job gave each table',
  counts MAP<STRING, BIGINT> NOT NULL COMMENT 'What the job counted',
  started_at TIMESTAMP NOT NULL COMMENT 'When it began',
  finished_at TIMESTAMP NOT NULL COMMENT 'When it ended',
  outcome STRING NOT NULL COMMENT 'done, skipped or failed',
  error STRING COMMENT 'The message, if it failed',
  version STRING NOT NULL COMMENT 'The release of bitextlake'
)
USING DELTA
COMMENT 'One row for each run of a job that writes to the lake'
