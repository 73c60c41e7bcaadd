-- Set while Redis and SQLite's free pages may hold the recipients of a deleted group.
ALTER TABLE $.deleted_groups ADD COLUMN unwiped TINYINT NOT NULL DEFAULT 0;
