-- The auctions with the most bids in the last ten seconds, every two seconds.
WITH counted AS (
  SELECT auction, window_start, window_end, COUNT(*) AS bids
  FROM TABLE(HOP(TABLE bid, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND))
  GROUP BY auction, window_start, window_end)
SELECT c.auction, c.bids
FROM counted c
JOIN (SELECT window_start, window_end, MAX(bids) AS most FROM counted GROUP BY window_start, window_end) m
  ON m.window_start = c.window_start AND m.window_end = c.window_end AND c.bids >= m.most
