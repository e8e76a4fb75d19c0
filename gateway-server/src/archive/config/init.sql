-- Statements for a gateway to run before it listens:
--
--   bin/sluice server --config-dir config --init config/init.sql --data-dir data
--
-- They run at every start. OR REPLACE keeps the history and state of what has not changed.

-- JSON messages such as {"device": "boiler", "temperature": 71.5}, on topics such as sensors/boiler.
-- RETAIN keeps a day of them, for a plain SELECT to read.
CREATE OR REPLACE STREAM sensors (device STRING, temperature FLOAT)
WITH (DATASOURCE='sensors/+', RETAIN='1d');

-- One row for each device, always up to date.
CREATE OR REPLACE MATERIALIZED VIEW latest AS
SELECT device, temperature FROM sensors#unique(device);
