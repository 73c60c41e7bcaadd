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
