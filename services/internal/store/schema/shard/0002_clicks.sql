-- Format 1 counted rules and variants by their position.
BACKFILL links WITH numberClickedChoices;

-- What is left of the expired log rows of a link that has no tree.
CREATE TABLE IF NOT EXISTS $.click_leaves (
  group_id BIGINT NOT NULL,
  link_id BIGINT NOT NULL,
  bucket BIGINT NOT NULL,
  tally MEDIUMBLOB NOT NULL,
  PRIMARY KEY (group_id, link_id, bucket)
);

-- The next two tables sum up the groups that a workspace has in this shard. A
-- backup leaves them out, and a restore builds them anew.
--
-- Whoever changes a group's clicks locks its workspace's row here first. The
-- row gives out click_log.seq, so a group's numbers rise but have gaps.
CREATE TABLE IF NOT EXISTS $.click_workspaces (
  workspace_id BIGINT NOT NULL,
  seq BIGINT NOT NULL DEFAULT 0, -- these four are as in click_groups
  last_at BIGINT NOT NULL DEFAULT 0,
  newest BIGINT NOT NULL DEFAULT -1,
  expired_before BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (workspace_id)
);

CREATE TABLE IF NOT EXISTS $.click_workspace_tallies (
  workspace_id BIGINT NOT NULL,
  node BIGINT NOT NULL,
  tally MEDIUMBLOB NOT NULL,
  PRIMARY KEY (workspace_id, node)
);

ALTER TABLE $.click_groups
  ADD COLUMN workspace_id BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN logged BIGINT NOT NULL DEFAULT 0; -- how many rows it has added to click_log
BACKFILL click_groups BY 500 WITH addGroupsToWorkspaces;
BACKFILL click_tallies WITH addTalliesToWorkspaces;

ALTER TABLE $.click_log ADD COLUMN workspace_id BIGINT NOT NULL DEFAULT 0;
BACKFILL click_log BY 10000 WITH UPDATE $.click_log
  SET workspace_id = COALESCE((SELECT g.workspace_id FROM $.click_groups g WHERE g.group_id = click_log.group_id), 0)
  WHERE $slice;
ALTER TABLE $.click_log ADD KEY click_log_by_workspace (workspace_id, at, group_id, seq);

-- When the visit was, which tells whether it still lies in its day after the
-- workspace has changed its zone. 0 in the rows of format 1.
ALTER TABLE $.click_visitors ADD COLUMN bucket INT NOT NULL DEFAULT 0;
