-- One row.
CREATE TABLE IF NOT EXISTS $.installation (
  id VARCHAR(32) NOT NULL,
  secret VARBINARY(64) NOT NULL,
  version BIGINT NOT NULL, -- rises with each change to what processes cache
  ready INT NOT NULL, -- the schema version that every shard has reached
  PRIMARY KEY (id)
);

CREATE TABLE IF NOT EXISTS $.shards (
  shard INT NOT NULL,
  server INT NOT NULL, -- position in --mysql, from 0
  PRIMARY KEY (shard)
);

CREATE TABLE IF NOT EXISTS $.counters (
  name VARCHAR(64) NOT NULL,
  taken BIGINT NOT NULL,
  PRIMARY KEY (name)
);

-- One row for each Idempotency-Key. The answer is set once there is one.
CREATE TABLE IF NOT EXISTS $.requests (
  request_key VARBINARY(16) NOT NULL,
  fingerprint VARBINARY(16) NOT NULL,
  created_at BIGINT NOT NULL,
  answer MEDIUMBLOB,
  PRIMARY KEY (request_key),
  KEY requests_by_age (created_at)
);
