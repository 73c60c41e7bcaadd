-- The outbox. A row points to what one commit wrote for one group. Positions are
-- dense, in commit order, and belong to the epoch in log_heads.
CREATE TABLE IF NOT EXISTS $.event_log (
  position BIGINT NOT NULL,
  workspace_id BIGINT NOT NULL,
  group_id BIGINT NOT NULL,
  type TINYINT NOT NULL,
  at BIGINT NOT NULL,
  size INT NOT NULL, -- how many items
  items MEDIUMBLOB NOT NULL,
  PRIMARY KEY (position),
  KEY event_log_by_workspace (workspace_id, position)
);

-- One row. It is not in log_heads, where a node of format 1 expects exactly two.
CREATE TABLE IF NOT EXISTS $.event_head (
  id TINYINT NOT NULL,
  position BIGINT NOT NULL DEFAULT 0,
  expired BIGINT NOT NULL DEFAULT 0, -- rows up to this position may be gone
  PRIMARY KEY (id)
);

INSERT INTO $.event_head (id) VALUES (1);
