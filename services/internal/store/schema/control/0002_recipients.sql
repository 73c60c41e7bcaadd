ALTER TABLE $.workspaces
  ADD COLUMN viewers_see_recipients TINYINT NOT NULL DEFAULT 0,
  ADD COLUMN erase_after_days INT NOT NULL DEFAULT 0; -- 0 for never
