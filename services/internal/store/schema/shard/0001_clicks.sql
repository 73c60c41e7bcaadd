-- One row for each group that has had a request. Whoever changes the group's
-- rows in the tables below locks this one first.
CREATE TABLE IF NOT EXISTS $.click_groups (
  group_id BIGINT NOT NULL,
  seq BIGINT NOT NULL DEFAULT 0, -- of the last row added to click_log
  last_at BIGINT NOT NULL DEFAULT 0, -- the latest time in click_log
  newest BIGINT NOT NULL DEFAULT -1, -- the newest bucket of the group's own tree, number 0
  trees BIGINT NOT NULL DEFAULT 0, -- how many of its links have trees
  expired_before BIGINT NOT NULL DEFAULT 0, -- earlier rows of click_log may be gone
  PRIMARY KEY (group_id)
);

-- How far each spool segment has been stored. Rows are never deleted, so a
-- replay of any age changes nothing.
CREATE TABLE IF NOT EXISTS $.click_marks (
  group_id BIGINT NOT NULL,
  segment VARBINARY(16) NOT NULL,
  next_index BIGINT NOT NULL, -- the group's clicks below this index are stored
  PRIMARY KEY (group_id, segment)
);

-- The access log.
CREATE TABLE IF NOT EXISTS $.click_log (
  group_id BIGINT NOT NULL,
  at BIGINT NOT NULL,
  seq BIGINT NOT NULL,
  link_id BIGINT NOT NULL,
  outcome SMALLINT NOT NULL,
  firsts TINYINT NOT NULL, -- the visitor's first click of the day: 1 on the link, 2 in the group
  rule SMALLINT NOT NULL,
  variant SMALLINT NOT NULL,
  visitor BIGINT NOT NULL,
  bot_reason VARCHAR(32) NOT NULL,
  country VARCHAR(2) NOT NULL,
  region VARCHAR(96) NOT NULL,
  city VARCHAR(96) NOT NULL,
  browser VARCHAR(32) NOT NULL,
  os VARCHAR(32) NOT NULL,
  device VARCHAR(16) NOT NULL,
  referrer_host VARCHAR(255) NOT NULL,
  ip VARBINARY(16) NOT NULL,
  referrer VARCHAR(1024) NOT NULL,
  user_agent VARCHAR(1024) NOT NULL, -- control characters stand for common phrases
  PRIMARY KEY (group_id, at, seq),
  KEY click_log_by_link (group_id, link_id, at, seq)
);

-- Who has clicked on each of the last few days. A person's first link is kept
-- under their hash, and each further link under the hash plus the link's id.
CREATE TABLE IF NOT EXISTS $.click_visitors (
  group_id BIGINT NOT NULL,
  day INT NOT NULL,
  visitor BIGINT NOT NULL,
  link_id BIGINT NOT NULL,
  PRIMARY KEY (group_id, day, visitor)
);

-- The links that are busy enough to have a tree of tallies.
CREATE TABLE IF NOT EXISTS $.click_trees (
  group_id BIGINT NOT NULL,
  link_id BIGINT NOT NULL,
  tree BIGINT NOT NULL, -- from 1 within the group
  newest BIGINT NOT NULL,
  PRIMARY KEY (group_id, link_id)
);

CREATE TABLE IF NOT EXISTS $.click_tallies (
  group_id BIGINT NOT NULL,
  node BIGINT NOT NULL, -- the tree's number above 32 bits of tally.Node
  tally MEDIUMBLOB NOT NULL,
  PRIMARY KEY (group_id, node)
);
