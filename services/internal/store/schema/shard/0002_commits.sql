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
