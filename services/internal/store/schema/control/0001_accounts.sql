-- Account 1 is the first administrator. Rows are never deleted.
CREATE TABLE IF NOT EXISTS $.accounts (
  id BIGINT NOT NULL,
  name VARCHAR(1024) NOT NULL,
  name_key VARCHAR(512) NOT NULL, -- the form in which names are compared
  password_hash VARCHAR(200) NOT NULL, -- empty until the set-up link is used
  admin TINYINT NOT NULL,
  disabled TINYINT NOT NULL,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY accounts_by_name (name_key)
);

CREATE TABLE IF NOT EXISTS $.members (
  workspace_id BIGINT NOT NULL,
  account_id BIGINT NOT NULL,
  role INT NOT NULL,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (workspace_id, account_id),
  KEY members_by_account (account_id)
);

CREATE TABLE IF NOT EXISTS $.sessions (
  id BIGINT NOT NULL,
  token_hash VARBINARY(32) NOT NULL,
  account_id BIGINT NOT NULL,
  address VARCHAR(64) NOT NULL,
  user_agent VARCHAR(1024) NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY sessions_by_token (token_hash),
  KEY sessions_by_account (account_id)
);

CREATE TABLE IF NOT EXISTS $.api_keys (
  id BIGINT NOT NULL,
  token_hash VARBINARY(32) NOT NULL,
  workspace_id BIGINT NOT NULL,
  account_id BIGINT NOT NULL,
  name VARCHAR(800) NOT NULL,
  hint VARCHAR(16) NOT NULL, -- how the key starts
  read_only TINYINT NOT NULL,
  admin TINYINT NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL, -- 0 for never
  last_used_at BIGINT NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY api_keys_by_token (token_hash),
  KEY api_keys_by_workspace (workspace_id, id)
);

CREATE TABLE IF NOT EXISTS $.invitations (
  id BIGINT NOT NULL,
  token_hash VARBINARY(32) NOT NULL,
  workspace_id BIGINT NOT NULL,
  role INT NOT NULL,
  note VARCHAR(800) NOT NULL,
  created_by BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY invitations_by_token (token_hash),
  KEY invitations_by_workspace (workspace_id, id)
);

CREATE TABLE IF NOT EXISTS $.spent_captchas (
  challenge VARCHAR(64) NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (challenge)
);

CREATE TABLE IF NOT EXISTS $.audit_log (
  created_at BIGINT NOT NULL,
  id BIGINT NOT NULL, -- tells apart the entries of one millisecond
  workspace_id BIGINT NOT NULL, -- 0 for what concerns the installation
  account_id BIGINT NOT NULL, -- 0 for Hopline itself and its command line
  account_name VARCHAR(1024) NOT NULL,
  key_id BIGINT NOT NULL,
  action VARCHAR(64) NOT NULL,
  subject TEXT NOT NULL,
  detail TEXT NOT NULL,
  PRIMARY KEY (created_at, id),
  KEY audit_log_by_workspace (workspace_id, created_at, id)
);
