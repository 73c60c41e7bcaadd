ALTER TABLE $.click_log
  ADD COLUMN traits SMALLINT NOT NULL DEFAULT 0, -- click.Traits
  ADD COLUMN nonce BIGINT NOT NULL DEFAULT 0, -- of the click id, if one was given out
  ADD COLUMN signals INT NOT NULL DEFAULT 0; -- verdict.Signals

-- The clicks that are known to be people's, whether or not they have arrived.
CREATE TABLE IF NOT EXISTS $.click_proofs (
  group_id BIGINT NOT NULL,
  link_id BIGINT NOT NULL,
  nonce BIGINT NOT NULL, -- of a click that converted; 0 for an editor's word on the whole link
  PRIMARY KEY (group_id, link_id, nonce)
);
