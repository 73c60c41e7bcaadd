-- Claims on external ids, each in the shard of its link. See linkdb.ClaimIDs.
CREATE TABLE IF NOT EXISTS $.link_ids (
  group_id BIGINT NOT NULL,
  link_id BIGINT NOT NULL,
  digest VARBINARY(16) NOT NULL, -- of the workspace and the id
  pending_since BIGINT NOT NULL, -- Unix nanoseconds, and 0 once the link has the id
  PRIMARY KEY (group_id, link_id, digest),
  KEY link_ids_by_digest (digest),
  KEY link_ids_pending (pending_since)
);
