ALTER TABLE $.click_log
  ADD COLUMN traits SMALLINT NOT NULL DEFAULT 0, -- click.Traits
  ADD COLUMN nonce BIGINT NOT NULL DEFAULT 0, -- of the click id, if one was given out
  ADD COLUMN signals INT NOT NULL DEFAULT 0; -- verdict.Signals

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

ALTER TABLE $.link_counts ADD COLUMN scanner_clicks BIGINT NOT NULL DEFAULT 0; -- among bot_clicks
BACKFILL link_counts BY 10000 WITH UPDATE $.link_counts
  SET scanner_clicks = (SELECT COUNT(*) FROM $.click_log l WHERE l.group_id = link_counts.group_id AND l.link_id = link_counts.link_id
    AND l.bot_reason = 'scanner' AND l.outcome IN (1, 10))
  WHERE bot_clicks > 0 AND $slice;
