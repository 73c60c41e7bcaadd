-- Leads from a campaign's link to its recipient. All three are 0 for other links.
ALTER TABLE $.link_counts
  ADD COLUMN job_id BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN job_row BIGINT NOT NULL DEFAULT 0, -- the row's chunk above 20 bits of its place in that
  ADD COLUMN job_link TINYINT NOT NULL DEFAULT 0; -- the link's place among the row's
BACKFILL job_outcomes BY 5 WITH markRecipients;
