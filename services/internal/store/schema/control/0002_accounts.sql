-- An IANA name, or empty for a workspace that has chosen none.
ALTER TABLE $.workspaces ADD COLUMN time_zone VARCHAR(64) NOT NULL DEFAULT '';
