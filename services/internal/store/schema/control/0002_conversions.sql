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

ALTER TABLE $.api_keys ADD COLUMN conversions_only TINYINT NOT NULL DEFAULT 0;
