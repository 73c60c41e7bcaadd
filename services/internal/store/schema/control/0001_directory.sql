CREATE TABLE IF NOT EXISTS $.workspaces (
  id BIGINT NOT NULL,
  name VARCHAR(800) NOT NULL,
  default_group_id BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (id)
);

CREATE TABLE IF NOT EXISTS $.link_groups (
  id BIGINT NOT NULL,
  workspace_id BIGINT NOT NULL,
  shard INT NOT NULL,
  name VARCHAR(800) NOT NULL,
  code_strategy VARCHAR(16) NOT NULL,
  code_length INT NOT NULL,
  archived TINYINT NOT NULL,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (id),
  KEY link_groups_by_workspace (workspace_id, id)
);

-- Domain 1 is the default, which every workspace may use. Rows are never deleted.
CREATE TABLE IF NOT EXISTS $.domains (
  id BIGINT NOT NULL,
  host VARCHAR(255) NOT NULL, -- lower-case punycode, with no port or trailing dot
  base_url VARCHAR(300) NOT NULL, -- what its short URLs start with, with no final slash
  workspace_id BIGINT NOT NULL, -- 0 while no workspace has been granted it
  ignore_case TINYINT NOT NULL,
  root_url TEXT NOT NULL,
  not_found_url TEXT NOT NULL,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (id),
  UNIQUE KEY domains_by_host (host)
);

CREATE TABLE IF NOT EXISTS $.bans (
  id BIGINT NOT NULL,
  cidr VARCHAR(64) NOT NULL,
  reason VARCHAR(800) NOT NULL,
  automatic TINYINT NOT NULL, -- an automatic ban never stops a redirect
  expires_at BIGINT NOT NULL, -- 0 for never
  created_at BIGINT NOT NULL,
  PRIMARY KEY (id)
);

-- A host here blocks its subdomains too.
CREATE TABLE IF NOT EXISTS $.blocked_hosts (
  host VARCHAR(255) NOT NULL,
  reason VARCHAR(800) NOT NULL,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (host)
);
