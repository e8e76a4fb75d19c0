-- The highest bids of every ten seconds.
SELECT b.auction, b.price, b.bidder, b.ts, b.extra
FROM bid b
JOIN (
  SELECT window_end, MAX(price) AS highest
  FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(ts), INTERVAL '10' SECOND))
  GROUP BY window_start, window_end) m
  ON b.price = m.highest AND b.ts BETWEEN m.window_end - INTERVAL '10' SECOND AND m.window_end
