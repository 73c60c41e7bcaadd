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
  KEY conversions_by_group (group_id, deleted, at, id, currency, amount),
  KEY conversions_by_workspace (workspace_id, deleted, at, id, currency, amount),
  KEY conversions_by_row (group_id, job_id, job_row),
  KEY conversions_by_order (workspace_id, external_id)
);
