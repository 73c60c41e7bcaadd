-- Whose batches on the click topic this installation takes: its own, and those
-- of the installations that it was restored from. The empty name stands for the
-- first release, whose batches name none.
CREATE TABLE IF NOT EXISTS $.click_sources (
  installation VARCHAR(32) NOT NULL,
  taken_until BIGINT NOT NULL, -- later clicks are not this installation's, or 0
  kafka_cluster VARCHAR(255) NOT NULL, -- where its analytics last read
  kafka_topic VARCHAR(255) NOT NULL,
  PRIMARY KEY (installation)
);

BACKFILL installation WITH INSERT INTO $.click_sources (installation, taken_until, kafka_cluster, kafka_topic)
  SELECT '', 0, '', '' FROM $.installation WHERE $slice;

-- How far each spool segment has gone into Kafka, and come out of it.
CREATE TABLE IF NOT EXISTS $.click_segments (
  segment VARBINARY(16) NOT NULL,
  kafka_partition INT NOT NULL,
  shipped BIGINT NOT NULL, -- the clicks below this index were acknowledged
  seen BIGINT NOT NULL, -- those below this one were read, or reported missing, or -1
  PRIMARY KEY (segment)
);
