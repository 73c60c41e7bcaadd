-- Rows are never deleted: purging blanks one, so that its code stays taken.
CREATE TABLE IF NOT EXISTS $.links (
  group_id BIGINT NOT NULL,
  id BIGINT NOT NULL,
  domain_id BIGINT NOT NULL,
  code VARCHAR(255) NOT NULL, -- folded, if the domain ignores case
  spelling VARCHAR(255) NOT NULL, -- the code as given, if that differs
  life TINYINT NOT NULL, -- 0 kept, 1 in the recycle bin, 2 purged
  blocked TINYINT NOT NULL, -- by an administrator
  disabled TINYINT NOT NULL,
  starts_at BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  max_clicks BIGINT NOT NULL,
  uses BIGINT NOT NULL, -- spent against max_clicks
  version BIGINT NOT NULL, -- 1 until the first edit
  created_at BIGINT NOT NULL,
  created_by BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  url TEXT NOT NULL,
  title TEXT NOT NULL,
  extra MEDIUMTEXT NOT NULL, -- JSON of the rarer settings, or empty
  PRIMARY KEY (group_id, id),
  UNIQUE KEY links_by_code (domain_id, code),
  KEY links_by_date (group_id, life, created_at, id)
);

-- One row for each link, made with it. It is narrow, and apart from links, so
-- that counting clicks neither rewrites URLs nor waits for edits.
CREATE TABLE IF NOT EXISTS $.link_counts (
  group_id BIGINT NOT NULL,
  link_id BIGINT NOT NULL,
  clicks BIGINT NOT NULL DEFAULT 0, -- includes imported_clicks
  bot_clicks BIGINT NOT NULL DEFAULT 0, -- includes imported_bot_clicks
  first_click BIGINT NOT NULL DEFAULT 0, -- by a person
  last_click BIGINT NOT NULL DEFAULT 0,
  imported_clicks BIGINT NOT NULL DEFAULT 0, -- totals from another shortener, with no rows
  imported_bot_clicks BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (group_id, link_id),
  KEY link_counts_by_clicks (group_id, clicks, link_id)
);

-- An index of the tags in links.extra, for links that are kept.
CREATE TABLE IF NOT EXISTS $.link_tags (
  group_id BIGINT NOT NULL,
  tag VARCHAR(400) NOT NULL,
  created_at BIGINT NOT NULL, -- the link's
  link_id BIGINT NOT NULL,
  PRIMARY KEY (group_id, tag, created_at, link_id)
);

-- Reuse keys and retry keys, which commit with their link.
CREATE TABLE IF NOT EXISTS $.link_keys (
  group_id BIGINT NOT NULL,
  link_key VARBINARY(24) NOT NULL,
  link_id BIGINT NOT NULL,
  PRIMARY KEY (group_id, link_key)
);

-- One row for each change, holding the link's settings from before it.
CREATE TABLE IF NOT EXISTS $.link_history (
  group_id BIGINT NOT NULL,
  link_id BIGINT NOT NULL,
  version BIGINT NOT NULL, -- the version that the change replaced
  changed_at BIGINT NOT NULL,
  changed_by BIGINT NOT NULL,
  action VARCHAR(16) NOT NULL,
  rewrite_id BIGINT NOT NULL, -- the group-wide rewrite that made the change, or 0
  settings MEDIUMTEXT NOT NULL,
  PRIMARY KEY (group_id, link_id, version)
);
