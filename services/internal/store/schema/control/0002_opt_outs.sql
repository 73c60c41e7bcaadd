-- Who opted out in a wave that has been deleted, for the send's other waves.
CREATE TABLE IF NOT EXISTS $.kept_opt_outs (
  first_wave BIGINT NOT NULL, -- the campaign that the send began with
  sheet_row BIGINT NOT NULL, -- the row's number in that campaign's file
  PRIMARY KEY (first_wave, sheet_row)
);
