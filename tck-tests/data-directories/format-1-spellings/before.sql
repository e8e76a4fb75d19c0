CREATE STREAM a () WITH (TYPE='memory', TIMESTAMP='ts', RETAIN=1)
CREATE STREAM b () WITH (TYPE='memory', TIMESTAMP='ts', RETAIN=1)
CREATE STREAM typed (Id BIGINT) WITH (TYPE='memory', RETAIN=1)
CREATE STREAM met (id BIGINT, w BIGINT) WITH (TYPE='memory', RETAIN=100)
CREATE STREAM positive AS SELECT STREAM Id AS k, V AS amount FROM a WHERE v > 0
CREATE MATERIALIZED VIEW pairs AS SELECT a.id, b.w FROM a JOIN b ON a.Id = b.id AND b.rowtime BETWEEN a.rowtime AND a.rowtime + INTERVAL '1' SECOND
CREATE MATERIALIZED VIEW sums AS SELECT id, SUM(v) AS total, SUM(V) * 2 AS twice FROM a GROUP BY id
CREATE MATERIALIZED VIEW derived AS SELECT k, SUM(amount) AS total FROM positive GROUP BY k
CREATE MATERIALIZED VIEW untouched AS SELECT SUM(id) AS total, MAX(ID) AS most FROM typed
CREATE QUERY meeting AS INSERT INTO met SELECT /*+ STATE_TTL('1d') */ STREAM CAST(a.id AS BIGINT), CAST(b.w AS BIGINT) FROM a JOIN b ON a.ID = b.id AND b.rowtime BETWEEN a.rowtime AND a.rowtime + INTERVAL '1' SECOND
INSERT INTO a VALUES ('{"id":1,"v":1,"ts":10}'), ('{"id":2,"v":2,"ts":20}'), ('{"id":1,"v":4,"ts":30}')
INSERT INTO b VALUES ('{"id":2,"w":7,"ts":40}')
