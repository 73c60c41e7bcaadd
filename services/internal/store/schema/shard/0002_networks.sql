-- The name of the visitor's autonomous system or carrier. Empty in the rows of format 1.
ALTER TABLE $.click_log ADD COLUMN network VARCHAR(96) NOT NULL DEFAULT '';
