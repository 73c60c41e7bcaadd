-- Campaigns, imports and rewrites. A job is in its group's shard, so that its
-- progress commits with the links that it makes or changes.
CREATE TABLE IF NOT EXISTS $.jobs (
  group_id BIGINT NOT NULL,
  id BIGINT NOT NULL, -- unique across the installation
  workspace_id BIGINT NOT NULL,
  kind VARCHAR(16) NOT NULL,
  state VARCHAR(16) NOT NULL,
  due_at BIGINT NOT NULL, -- when a creator may next take it, or 0 once it has ended
  worker BIGINT NOT NULL, -- the creator that took it last
  position BIGINT NOT NULL,
  total BIGINT NOT NULL,
  done BIGINT NOT NULL,
  failed BIGINT NOT NULL,
  conflicts BIGINT NOT NULL,
  existing BIGINT NOT NULL,
  restored BIGINT NOT NULL,
  created_by BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  finished_at BIGINT NOT NULL,
  erased_at BIGINT NOT NULL,
  name VARCHAR(800) NOT NULL,
  error TEXT NOT NULL,
  spec MEDIUMTEXT NOT NULL, -- JSON
  PRIMARY KEY (group_id, id),
  KEY jobs_by_workspace (workspace_id, kind, id),
  KEY jobs_by_due (due_at)
);

-- The rows of an uploaded file, a few thousand to a compressed chunk.
CREATE TABLE IF NOT EXISTS $.job_chunks (
  group_id BIGINT NOT NULL,
  job_id BIGINT NOT NULL,
  seq BIGINT NOT NULL,
  cells MEDIUMBLOB NOT NULL,
  PRIMARY KEY (group_id, job_id, seq)
);

-- What became of each row of a chunk. It commits with the chunk's links.
CREATE TABLE IF NOT EXISTS $.job_outcomes (
  group_id BIGINT NOT NULL,
  job_id BIGINT NOT NULL,
  seq BIGINT NOT NULL,
  outcomes MEDIUMBLOB NOT NULL,
  PRIMARY KEY (group_id, job_id, seq)
);
