-- The average winning price in each category.
SELECT category, CAST(AVG(winning) AS BIGINT)
FROM (
  SELECT a.category, MAX(b.price) AS winning
  FROM auction a JOIN bid b ON b.auction = a.id AND b.ts BETWEEN a.ts AND a.expires
  GROUP BY a.id, a.category)
GROUP BY category
