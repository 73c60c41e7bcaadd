ALTER TABLE $.workspaces
  ADD COLUMN scanners_off TINYINT NOT NULL DEFAULT 0,
  ADD COLUMN trusted_networks VARCHAR(5000) NOT NULL DEFAULT ''; -- their names, one a line
