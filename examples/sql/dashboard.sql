-- Views for a dashboard. Sluice keeps them up to date, and a BI tool reads them as tables.
--
--   bin/sluice sql -f examples/sql/dashboard.sql

CREATE OR REPLACE STREAM thermometers (device STRING, temperature FLOAT, ts DATETIME)
WITH (DATASOURCE='sensors/+', TIMESTAMP='ts', CTI_DELAY='200ms');

-- For gauges: the last reading of each device.
CREATE OR REPLACE MATERIALIZED VIEW current_temperature AS
SELECT device, temperature, ts FROM thermometers#unique(device);

-- For a chart: an average for each second of the last hour.
CREATE OR REPLACE MATERIALIZED VIEW temperature_trend WITH (RETAIN='1h') AS
SELECT window_end, device, AVG(temperature) AS average
FROM TABLE(TUMBLE(TABLE thermometers, DESCRIPTOR(ts), INTERVAL '1' SECOND))
GROUP BY window_start, window_end, device;

-- A chart can follow a view. This waits for three points.
SELECT STREAM window_end, average FROM temperature_trend WHERE device = 'boiler' LIMIT 3;

-- What a tool sends at each refresh. It ends at once.
SELECT device, temperature FROM current_temperature ORDER BY device;
