-- The production DDL of a cold store. ColdRoomsTest runs this file unchanged, with no broker.

CREATE STREAM IF NOT EXISTS rooms (celsius FLOAT, room AS SPLIT_INDEX(meta(topic), '/', 1))
WITH (DATASOURCE='store/+/temperature');

CREATE TABLE IF NOT EXISTS room_limits (room STRING PRIMARY KEY, highest FLOAT NOT NULL);

-- A room is too warm if its mean over five minutes is above its limit.
CREATE SUBSCRIPTION IF NOT EXISTS too_warm AS
SELECT STREAM r.room, AVG(r.celsius) AS mean
FROM rooms r JOIN room_limits l ON l.room = r.room
GROUP BY r.room, TUMBLINGWINDOW(mi, 5)
HAVING AVG(r.celsius - l.highest) > 0;

-- A room that has said nothing for ten minutes is reported once.
CREATE MATERIALIZED VIEW IF NOT EXISTS silent_rooms AS
SELECT STREAM room FROM rooms
GROUP BY room
HAVING MAX(rowtime) <= NOW() - INTERVAL '10' MINUTE;

CREATE SINK IF NOT EXISTS pager WITH (TYPE='mqtt', DATASOURCE='store/pager');

CREATE QUERY IF NOT EXISTS page_silence AS
INSERT INTO pager SELECT STREAM room FROM silent_rooms;
