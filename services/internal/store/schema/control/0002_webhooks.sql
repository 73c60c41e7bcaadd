-- Readers of the event feed whose cursor is stored. The one with id and workspace
-- 0 publishes every workspace's events to Kafka.
CREATE TABLE IF NOT EXISTS $.webhooks (
  id BIGINT NOT NULL,
  workspace_id BIGINT NOT NULL,
  url TEXT NOT NULL,
  types TEXT NOT NULL, -- names with commas between, or empty for all
  created_at BIGINT NOT NULL,
  key_id BIGINT NOT NULL, -- the ordinary API key that it lasts no longer than, or 0
  secret VARBINARY(255) NOT NULL, -- encrypted
  old_secret VARBINARY(255) NOT NULL,
  rotated_at BIGINT NOT NULL,
  worker BIGINT NOT NULL, -- who is delivering, or 0
  due_at BIGINT NOT NULL, -- when that one's lease ends, or the next attempt may start
  next_cursor TEXT NOT NULL,
  reached_at BIGINT NOT NULL, -- the time of that cursor
  waiting_since BIGINT NOT NULL, -- the time of the oldest event not delivered, or 0
  delivered BIGINT NOT NULL,
  failures INT NOT NULL, -- in a row
  gap_at BIGINT NOT NULL, -- when it was last found to have missed events, or 0
  attempts TEXT NOT NULL, -- JSON of the latest
  PRIMARY KEY (id),
  KEY webhooks_by_workspace (workspace_id, id)
);
