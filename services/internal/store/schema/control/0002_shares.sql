-- Links to reports, for people with no account.
CREATE TABLE IF NOT EXISTS $.shares (
  id BIGINT NOT NULL,
  token_hash VARBINARY(32) NOT NULL,
  workspace_id BIGINT NOT NULL,
  group_id BIGINT NOT NULL,
  campaign_id BIGINT NOT NULL, -- 0 unless the report is of a campaign
  domain VARCHAR(255) NOT NULL, -- these two are empty unless it is of a link
  code VARCHAR(512) NOT NULL,
  name TEXT NOT NULL,
  shown_columns TEXT NOT NULL, -- JSON of the campaign's columns that were chosen
  password_hash VARCHAR(200) NOT NULL,
  account_id BIGINT NOT NULL,
  key_id BIGINT NOT NULL, -- 0 unless a stored key made it
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL, -- 0 for never
  opened_at BIGINT NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY shares_by_token (token_hash),
  KEY shares_by_workspace (workspace_id, id),
  KEY shares_by_group (group_id)
);
