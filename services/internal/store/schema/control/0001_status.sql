-- What each running process last said about itself. Backups leave it out.
CREATE TABLE IF NOT EXISTS $.process_reports (
  process VARCHAR(320) NOT NULL,
  reported_at BIGINT NOT NULL,
  report MEDIUMBLOB NOT NULL,
  PRIMARY KEY (process)
);
