-- With the workspace on these rows, a list of all its groups is one query a
-- shard. It becomes 0 when a deleted group is cleared.
ALTER TABLE $.links
  ADD COLUMN workspace_id BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN host VARCHAR(255) NOT NULL DEFAULT '', -- a dot and the host that visitors go to, or empty if there are several
  ADD COLUMN search MEDIUMTEXT NOT NULL DEFAULT (''); -- link.SearchText
ALTER TABLE $.link_counts ADD COLUMN workspace_id BIGINT NOT NULL DEFAULT 0;

-- It also holds the tags of links in the recycle bin.
ALTER TABLE $.link_tags
  ADD COLUMN workspace_id BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN life TINYINT NOT NULL DEFAULT 0;

-- An index of links.blocked, which costs other links nothing.
CREATE TABLE IF NOT EXISTS $.blocked_links (
  group_id BIGINT NOT NULL,
  link_id BIGINT NOT NULL,
  blocked_at BIGINT NOT NULL,
  blocked_by BIGINT NOT NULL, -- 0 if it was imported blocked
  PRIMARY KEY (group_id, link_id),
  KEY blocked_links_by_date (blocked_at, link_id)
);

-- Every link of these groups counts as purged, whatever its row says.
CREATE TABLE IF NOT EXISTS $.deleted_groups (
  group_id BIGINT NOT NULL,
  deleted_at BIGINT NOT NULL,
  PRIMARY KEY (group_id)
);

BACKFILL link_tags WITH setWorkspaces:link_tags;
BACKFILL link_counts WITH setWorkspaces:link_counts;
BACKFILL links WITH indexLinks;

ALTER TABLE $.links ADD KEY links_by_workspace (workspace_id, life, created_at, id);
ALTER TABLE $.link_counts ADD KEY link_counts_by_workspace (workspace_id, clicks, link_id);
ALTER TABLE $.link_tags ADD KEY link_tags_by_workspace (workspace_id, life, tag, created_at, link_id);
