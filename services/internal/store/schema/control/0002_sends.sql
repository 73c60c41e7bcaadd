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

-- Workspaces and groups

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

ALTER TABLE $.workspaces
  ADD COLUMN time_zone VARCHAR(64) NOT NULL DEFAULT '', -- an IANA name, or empty for a workspace that has chosen none
  ADD COLUMN group_count BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN viewers_see_recipients TINYINT NOT NULL DEFAULT 0,
  ADD COLUMN erase_after_days INT NOT NULL DEFAULT 0, -- 0 for never
  ADD COLUMN scanners_off TINYINT NOT NULL DEFAULT 0,
  ADD COLUMN trusted_networks VARCHAR(5000) NOT NULL DEFAULT ''; -- their names, one a line
BACKFILL workspaces WITH UPDATE $.workspaces
  SET group_count = (SELECT COUNT(*) FROM $.link_groups g WHERE g.workspace_id = workspaces.id) WHERE $slice;

-- Format 1 wrote destinations into the audit log, where they outlasted a purge.
-- A link that still exists has them all in its history. It also wrote what an
-- export was searched for, which may be a phone number.
BACKFILL audit_log WITH UPDATE $.audit_log SET detail = CASE action
    WHEN 'link.update' THEN SUBSTR(detail, 1, INSTR(detail, ': ') - 1)
    WHEN 'link.export' THEN CONCAT(SUBSTR(detail, 1, INSTR(detail, ' Text:') + 5), '***',
      CASE WHEN INSTR(detail, ' Tag:') > 0 THEN SUBSTR(detail, INSTR(detail, ' Tag:')) ELSE '' END)
    ELSE ''
  END
  WHERE $slice AND (
    action IN ('link.revert', 'rewrite.create', 'rewrite.undo')
    OR action = 'link.create' AND INSTR(subject, '://') > 0
    OR action = 'link.update' AND INSTR(detail, ': ') > 0
    OR action = 'link.export' AND INSTR(detail, ' Text:') > 0 AND INSTR(detail, ' Text: Tag:') = 0);

-- Signing in

ALTER TABLE $.accounts
  ADD COLUMN second_factor TINYINT NOT NULL DEFAULT 0,
  ADD COLUMN takes_mail TINYINT NOT NULL DEFAULT 0; -- accountdb.Login.TakesMail

ALTER TABLE $.sessions ADD COLUMN method INT NOT NULL DEFAULT 0; -- account.SignInMethod

ALTER TABLE $.api_keys
  ADD COLUMN conversions_only TINYINT NOT NULL DEFAULT 0,
  ADD COLUMN workspace_key TINYINT NOT NULL DEFAULT 0;

-- A row counts once accounts.second_factor is set.
CREATE TABLE IF NOT EXISTS $.second_factors (
  account_id BIGINT NOT NULL,
  secret VARBINARY(128) NOT NULL, -- encrypted
  last_step BIGINT NOT NULL, -- of the last code that was accepted
  forgiven_at BIGINT NOT NULL, -- when the wrong codes so far stop counting
  PRIMARY KEY (account_id)
);

CREATE TABLE IF NOT EXISTS $.recovery_codes (
  account_id BIGINT NOT NULL,
  code_hash VARBINARY(32) NOT NULL,
  PRIMARY KEY (account_id, code_hash)
);

CREATE TABLE IF NOT EXISTS $.identities (
  identity_hash VARBINARY(32) NOT NULL, -- of an OpenID issuer and subject
  account_id BIGINT NOT NULL,
  PRIMARY KEY (identity_hash),
  UNIQUE KEY identities_by_account (account_id)
);

CREATE TABLE IF NOT EXISTS $.password_resets (
  token_hash VARBINARY(32) NOT NULL,
  account_id BIGINT NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (token_hash),
  KEY password_resets_by_account (account_id)
);

-- Domains

CREATE TABLE IF NOT EXISTS $.domain_files (
  domain_id BIGINT NOT NULL,
  path VARCHAR(255) NOT NULL,
  content_type VARCHAR(255) NOT NULL,
  size BIGINT NOT NULL,
  updated_at BIGINT NOT NULL,
  content MEDIUMBLOB NOT NULL,
  PRIMARY KEY (domain_id, path)
);

-- What the nodes last said of each host's certificate.
CREATE TABLE IF NOT EXISTS $.certificates (
  host VARCHAR(255) NOT NULL,
  issuer VARCHAR(800) NOT NULL,
  expires_at BIGINT NOT NULL, -- 0 while there is none
  automatic TINYINT NOT NULL,
  seen_at BIGINT NOT NULL,
  problem TEXT NOT NULL,
  failures INT NOT NULL,
  failed_at BIGINT NOT NULL,
  retry_at BIGINT NOT NULL,
  PRIMARY KEY (host)
);

-- The ACME client's accounts, certificates, keys and challenges.
CREATE TABLE IF NOT EXISTS $.acme_items (
  name VARCHAR(760) NOT NULL,
  sealed MEDIUMBLOB NOT NULL,
  updated_at BIGINT NOT NULL,
  PRIMARY KEY (name)
);

CREATE TABLE IF NOT EXISTS $.acme_locks (
  name VARCHAR(760) NOT NULL,
  holder VARCHAR(32) NOT NULL,
  expires_at BIGINT NOT NULL,
  PRIMARY KEY (name)
);

-- Sends and their results

-- Who opted out in a wave that has been deleted, for the send's other waves.
CREATE TABLE IF NOT EXISTS $.kept_opt_outs (
  first_wave BIGINT NOT NULL, -- the campaign that the send began with
  sheet_row BIGINT NOT NULL, -- the row's number in that campaign's file
  PRIMARY KEY (first_wave, sheet_row)
);

-- What each conversion is credited to, which makes it unique across shards. A
-- claim commits before its conversion, and stays until its group is deleted.
CREATE TABLE IF NOT EXISTS $.conversion_claims (
  id VARCHAR(32) NOT NULL,
  group_id BIGINT NOT NULL,
  link_id BIGINT NOT NULL,
  variant INT NOT NULL,
  nonce BIGINT NOT NULL,
  clicked_at BIGINT NOT NULL,
  PRIMARY KEY (id),
  KEY conversion_claims_by_group (group_id)
);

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

-- The click topic

-- Whose batches on the click topic this installation takes: its own, and those
-- of the installations that it was restored from. The empty name stands for the
-- first release, whose batches name none.
CREATE TABLE IF NOT EXISTS $.topic_sources (
  installation VARCHAR(32) NOT NULL,
  taken_until BIGINT NOT NULL, -- later clicks are not this installation's, or 0
  kafka_cluster VARCHAR(255) NOT NULL, -- where its analytics last read
  kafka_topic VARCHAR(255) NOT NULL,
  PRIMARY KEY (installation)
);
BACKFILL installation WITH INSERT INTO $.topic_sources (installation, taken_until, kafka_cluster, kafka_topic)
  SELECT '', 0, '', '' FROM $.installation WHERE $slice;

-- How far each spool segment has gone into Kafka, and come out of it.
CREATE TABLE IF NOT EXISTS $.topic_segments (
  segment VARBINARY(16) NOT NULL,
  kafka_partition INT NOT NULL,
  shipped BIGINT NOT NULL, -- the clicks below this index were acknowledged
  seen BIGINT NOT NULL, -- those below this one were read, or reported missing, or -1
  PRIMARY KEY (segment)
);
