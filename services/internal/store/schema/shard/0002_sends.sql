-- Counts the schema's transactions, so that processes notice when it goes back
-- in time. Each transaction raises one of the slots from 0. The name sorts
-- first, so a dump that is being loaded changes this table before any other.
CREATE TABLE IF NOT EXISTS $.accepted_commits (
  slot INT NOT NULL,
  commits BIGINT NOT NULL DEFAULT 0,
  committed_at BIGINT NOT NULL DEFAULT 0,
  -- The rest is only in slot -1.
  expected BIGINT NOT NULL DEFAULT 0, -- a sum of commits that was seen, and then lost
  recovered_at BIGINT NOT NULL DEFAULT 0,
  seen MEDIUMBLOB, -- JSON of the sums of all schemas, as last saved
  PRIMARY KEY (slot)
);
INSERT INTO $.accepted_commits (slot) VALUES (-1),
  (0), (1), (2), (3), (4), (5), (6), (7), (8), (9), (10), (11), (12), (13), (14), (15),
  (16), (17), (18), (19), (20), (21), (22), (23), (24), (25), (26), (27), (28), (29), (30), (31);

-- Links

-- With the workspace on these rows, a list of all its groups is one query a
-- shard. It becomes 0 when a deleted group is cleared.
ALTER TABLE $.links
  ADD COLUMN workspace_id BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN host VARCHAR(255) NOT NULL DEFAULT '', -- a dot and the host that visitors go to, or empty if there are several
  ADD COLUMN search MEDIUMTEXT NOT NULL DEFAULT (''); -- link.SearchText

ALTER TABLE $.link_counts
  ADD COLUMN workspace_id BIGINT NOT NULL DEFAULT 0,
  -- These three lead from a campaign's link to its recipient, and are 0 for other links.
  ADD COLUMN job_id BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN job_row BIGINT NOT NULL DEFAULT 0, -- the row's chunk above 20 bits of its place in that
  ADD COLUMN job_link TINYINT NOT NULL DEFAULT 0, -- the link's place among the row's
  ADD COLUMN scanner_clicks BIGINT NOT NULL DEFAULT 0; -- among bot_clicks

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

-- Claims on external ids, each in the shard of its link. See linkdb.ClaimIDs.
CREATE TABLE IF NOT EXISTS $.link_external_ids (
  group_id BIGINT NOT NULL,
  link_id BIGINT NOT NULL,
  digest VARBINARY(16) NOT NULL, -- of the workspace and the id
  pending_since BIGINT NOT NULL, -- Unix nanoseconds, and 0 once the link has the id
  PRIMARY KEY (group_id, link_id, digest),
  KEY link_external_ids_by_digest (digest),
  KEY link_external_ids_pending (pending_since)
);

-- Every link of these groups counts as purged, whatever its row says.
CREATE TABLE IF NOT EXISTS $.deleted_groups (
  group_id BIGINT NOT NULL,
  deleted_at BIGINT NOT NULL,
  unwiped TINYINT NOT NULL DEFAULT 0, -- set while Redis and SQLite's free pages may hold its recipients
  PRIMARY KEY (group_id)
);

-- Jobs

ALTER TABLE $.jobs
  -- Set once an erasure has kept nothing. Those of format 1 left the links as they were.
  ADD COLUMN erased_whole TINYINT NOT NULL DEFAULT 0,
  ADD COLUMN erased_chunks BIGINT NOT NULL DEFAULT 0; -- how many times an erasure has rewritten one of its chunks

-- A campaign.ContactFilter for each chunk of a campaign. It is apart from the
-- rows, so that a search does not read them.
CREATE TABLE IF NOT EXISTS $.job_filters (
  group_id BIGINT NOT NULL,
  job_id BIGINT NOT NULL,
  seq BIGINT NOT NULL,
  contacts MEDIUMBLOB NOT NULL,
  PRIMARY KEY (group_id, job_id, seq)
);

-- Clicks

ALTER TABLE $.click_groups
  ADD COLUMN workspace_id BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN logged BIGINT NOT NULL DEFAULT 0; -- how many rows it has added to click_log

ALTER TABLE $.click_log
  -- The default is the first workspace, which is often the only one, so that its rows need no rewriting.
  ADD COLUMN workspace_id BIGINT NOT NULL DEFAULT 1,
  ADD COLUMN network VARCHAR(96) NOT NULL DEFAULT '', -- the visitor's autonomous system or carrier, or empty in the rows of format 1
  ADD COLUMN traits SMALLINT NOT NULL DEFAULT 0, -- click.Traits
  ADD COLUMN nonce BIGINT NOT NULL DEFAULT 0, -- of the click id, if one was given out
  ADD COLUMN signals INT NOT NULL DEFAULT 0; -- verdict.Signals

-- When the visit was, which tells whether it still lies in its day after the
-- workspace has changed its zone. 0 in the rows of format 1.
ALTER TABLE $.click_visitors ADD COLUMN bucket INT NOT NULL DEFAULT 0;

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

-- Verdicts

-- The clicks that are known to be people's, whether or not they have arrived.
CREATE TABLE IF NOT EXISTS $.click_proofs (
  group_id BIGINT NOT NULL,
  nonce BIGINT NOT NULL, -- of a click that converted; 0 for an editor's word on the whole link
  link_id BIGINT NOT NULL,
  PRIMARY KEY (group_id, nonce, link_id)
);

-- Clicks that have passed their mark, and wait for a verdict before they enter the log.
CREATE TABLE IF NOT EXISTS $.click_suspects (
  group_id BIGINT NOT NULL,
  id BIGINT NOT NULL, -- rises; the time from which it may be judged, above 16 bits
  link_id BIGINT NOT NULL,
  ip VARBINARY(16) NOT NULL, -- these three are as in click_log
  referrer VARCHAR(1024) NOT NULL,
  user_agent VARCHAR(1024) NOT NULL,
  details TEXT NOT NULL, -- the rest, as JSON
  PRIMARY KEY (group_id, id),
  KEY click_suspects_by_link (group_id, link_id)
);

-- The links of each recipient that have had a request, where a verdict may need to know.
CREATE TABLE IF NOT EXISTS $.click_recipients (
  group_id BIGINT NOT NULL,
  job_id BIGINT NOT NULL,
  job_row BIGINT NOT NULL,
  link_id BIGINT NOT NULL,
  last_at BIGINT NOT NULL,
  PRIMARY KEY (group_id, job_id, job_row, link_id)
);

-- The last few requests of each suspect source, kept for about an hour.
CREATE TABLE IF NOT EXISTS $.click_sources (
  group_id BIGINT NOT NULL,
  source BIGINT NOT NULL,
  judged_at BIGINT NOT NULL,
  trail TEXT NOT NULL, -- verdict.Trail
  PRIMARY KEY (group_id, source)
);

-- Conversions and events

-- Whoever changes a conversion locks its link first.
CREATE TABLE IF NOT EXISTS $.conversions (
  group_id BIGINT NOT NULL,
  id VARCHAR(32) NOT NULL,
  workspace_id BIGINT NOT NULL,
  link_id BIGINT NOT NULL,
  variant INT NOT NULL,
  nonce BIGINT NOT NULL, -- of the click, or 0 if no click id was given
  clicked_at BIGINT NOT NULL,
  job_id BIGINT NOT NULL, -- these three are as in link_counts
  job_row BIGINT NOT NULL,
  job_link TINYINT NOT NULL,
  event VARCHAR(256) NOT NULL,
  external_id VARCHAR(512) NOT NULL, -- empty once it is erased
  currency VARCHAR(3) NOT NULL, -- empty if there is no amount
  amount BIGINT NOT NULL, -- in the currency's smallest unit
  at BIGINT NOT NULL,
  created_at BIGINT NOT NULL,
  deleted TINYINT NOT NULL,
  PRIMARY KEY (group_id, id),
  KEY conversions_by_link (group_id, link_id, deleted, at, id),
  KEY conversions_by_group (group_id, deleted, at, id, currency, amount, event),
  KEY conversions_by_workspace (workspace_id, deleted, at, id, currency, amount, event),
  KEY conversions_by_row (group_id, job_id, job_row),
  KEY conversions_by_order (workspace_id, external_id)
);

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

-- The rows of format 1. Each table is walked once, and indexed afterwards.

-- Format 1 kept an import's plain passwords until their rows had been done.
BACKFILL jobs BY 100 WITH hashImportPasswords;
BACKFILL job_chunks BY 20 WITH filterContacts;
BACKFILL job_outcomes BY 5 WITH markRecipients;

BACKFILL link_tags BY 10000 WITH setWorkspaces:link_tags;
BACKFILL link_counts BY 10000 WITH setWorkspaces:link_counts;
-- Format 1 counted rules and variants by their position.
BACKFILL links BY 5000 WITH indexLinks, numberClickedChoices;

BACKFILL click_groups BY 500 WITH addGroupsToWorkspaces;
BACKFILL click_tallies WITH addTalliesToWorkspaces;
BACKFILL click_log BY 20000 WITH addClicksToWorkspaces, countScanners;

ALTER TABLE $.link_tags ADD KEY link_tags_by_workspace (workspace_id, life, tag, created_at, link_id);
ALTER TABLE $.link_counts ADD KEY link_counts_by_workspace (workspace_id, clicks, link_id);
ALTER TABLE $.links ADD KEY links_by_workspace (workspace_id, life, created_at, id);
ALTER TABLE $.click_log ADD KEY click_log_by_workspace (workspace_id, at, group_id, seq);
