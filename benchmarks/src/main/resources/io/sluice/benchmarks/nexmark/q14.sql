-- Arithmetic, a choice and a user's function.
SELECT auction, bidder, price * 0.908,
  CASE
    WHEN HOUR(ts) BETWEEN 8 AND 18 THEN 'day'
    WHEN HOUR(ts) <= 6 OR HOUR(ts) >= 20 THEN 'night'
    ELSE 'twilight'
  END,
  ts, extra, count_char(extra, 'c')
FROM bid
WHERE price * 0.908 > 1000000 AND price * 0.908 < 50000000
