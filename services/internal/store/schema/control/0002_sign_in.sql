ALTER TABLE $.accounts ADD COLUMN second_factor TINYINT NOT NULL DEFAULT 0;

-- See account.SignInMethod.
ALTER TABLE $.sessions ADD COLUMN method INT NOT NULL DEFAULT 0;

ALTER TABLE $.api_keys ADD COLUMN workspace_key TINYINT NOT NULL DEFAULT 0;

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
