/** Needs no broker, and may be run again. */
export const EXAMPLE = `CREATE STREAM IF NOT EXISTS example (device STRING, temperature FLOAT, ts DATETIME)
WITH (TYPE='memory');

SELECT STREAM ts, device, temperature FROM example;

-- The query stays open. Select an INSERT and run it to send more.
INSERT INTO example VALUES
  ('boiler', 78.5, TIMESTAMP '2030-01-01 12:00:00'), ('oven', 61.0, TIMESTAMP '2030-01-01 12:00:00'),
  ('boiler', 81.2, TIMESTAMP '2030-01-01 12:00:10'), ('oven', 74.8, TIMESTAMP '2030-01-01 12:00:10'),
  ('boiler', 79.9, TIMESTAMP '2030-01-01 12:00:20'), ('oven', 88.3, TIMESTAMP '2030-01-01 12:00:20');`;
