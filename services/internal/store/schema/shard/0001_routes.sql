-- One row, by which a process knows that it was pointed at the right schema.
CREATE TABLE IF NOT EXISTS $.shard_identity (
  shard INT NOT NULL,
  installation VARCHAR(32) NOT NULL,
  PRIMARY KEY (shard)
);

-- Sharded by the hash of the key. Rows never change and are never deleted.
CREATE TABLE IF NOT EXISTS $.routes (
  domain_id BIGINT NOT NULL,
  code VARCHAR(255) NOT NULL,
  group_id BIGINT NOT NULL,
  PRIMARY KEY (domain_id, code)
);

-- The counters of the two logs, 'routes' and 'edits'. A writer raises one last
-- and holds its lock until commit, so positions are in commit order.
CREATE TABLE IF NOT EXISTS $.log_heads (
  log VARCHAR(16) NOT NULL,
  epoch BIGINT NOT NULL,
  position BIGINT NOT NULL,
  PRIMARY KEY (log)
);

-- The hashes of the routes that each commit added, 8 bytes each, little-endian.
-- The position counts hashes, and is that of the row's last one. Never trimmed:
-- it is all that a Bloom filter needs.
CREATE TABLE IF NOT EXISTS $.route_log (
  position BIGINT NOT NULL,
  hashes MEDIUMBLOB NOT NULL,
  PRIMARY KEY (position)
);

-- The latest edits. The subject is the hash of a link's key, or of a group.
CREATE TABLE IF NOT EXISTS $.edit_log (
  position BIGINT NOT NULL,
  subject BIGINT NOT NULL,
  PRIMARY KEY (position)
);
