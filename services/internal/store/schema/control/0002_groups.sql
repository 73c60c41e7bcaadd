-- The row of a deleted group stays, because routes and clicks refer to it.
ALTER TABLE $.link_groups
  ADD COLUMN search TEXT NOT NULL DEFAULT (''), -- the name, as link.Fold gives it
  ADD COLUMN deleted_at BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN clear_at BIGINT NOT NULL DEFAULT 0, -- when a creator may next clear a deleted group, or 0 once that is done
  ADD KEY link_groups_by_age (workspace_id, deleted_at, id),
  ADD KEY link_groups_by_name (workspace_id, deleted_at, name),
  ADD KEY link_groups_by_shard (workspace_id, shard),
  ADD KEY link_groups_to_clear (clear_at),
  DROP KEY link_groups_by_workspace;
BACKFILL link_groups WITH foldGroupNames;

ALTER TABLE $.workspaces ADD COLUMN group_count BIGINT NOT NULL DEFAULT 0;
BACKFILL workspaces WITH UPDATE $.workspaces
  SET group_count = (SELECT COUNT(*) FROM $.link_groups g WHERE g.workspace_id = workspaces.id) WHERE $slice;
