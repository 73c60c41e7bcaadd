-- A campaign.ContactFilter for each chunk of a campaign. It is apart from the
-- rows, so that a search does not read them.
CREATE TABLE IF NOT EXISTS $.job_filters (
  group_id BIGINT NOT NULL,
  job_id BIGINT NOT NULL,
  seq BIGINT NOT NULL,
  contacts MEDIUMBLOB NOT NULL,
  PRIMARY KEY (group_id, job_id, seq)
);
BACKFILL job_chunks BY 20 WITH filterContacts;

-- Set once an erasure has kept nothing. Those of format 1 left the links as they were.
ALTER TABLE $.jobs ADD COLUMN erased_whole TINYINT NOT NULL DEFAULT 0;

-- How many times an erasure has rewritten one of its chunks.
ALTER TABLE $.jobs ADD COLUMN erased_chunks BIGINT NOT NULL DEFAULT 0;
