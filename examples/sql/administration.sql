-- What a DBA sets up: a stream, a rule that watches it, and where its alerts go.
--
--   bin/sluice sql -f examples/sql/administration.sql
--
-- It can be run again: OR REPLACE keeps the history and state of what has not changed.

-- Each event has its own time, and may come up to a second out of order. A week of them is kept.
CREATE OR REPLACE STREAM plant (device STRING, temperature FLOAT, ts DATETIME)
WITH (DATASOURCE='sensors/+', TIMESTAMP='ts', CTI_DELAY='1s', RETAIN='7d');

CREATE OR REPLACE SINK alerts WITH (TYPE='mqtt', DATASOURCE='alerts/too-hot');

-- This runs with no client.
CREATE OR REPLACE QUERY too_hot AS
INSERT INTO alerts
SELECT STREAM window_end, device, MAX(temperature) AS highest
FROM TABLE(TUMBLE(TABLE plant, DESCRIPTOR(ts), INTERVAL '1' SECOND))
GROUP BY window_start, window_end, device
HAVING MAX(temperature) > 60;

-- While it is paused, as for work on the sink, its events are kept for it.
PAUSE QUERY too_hot;
RESUME QUERY too_hot;

-- Is all well?
SELECT name, state, rejected, late FROM sys.streams WHERE name = 'plant';
SELECT id, kind, state FROM sys.queries WHERE id = 'too_hot';
