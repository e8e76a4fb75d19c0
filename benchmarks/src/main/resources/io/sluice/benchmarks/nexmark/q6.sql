-- The average winning price of each seller's last ten auctions.
WITH won AS (
  SELECT a.id, a.seller, MAX(b.price) AS winning
  FROM auction a JOIN bid b ON b.auction = a.id AND b.ts BETWEEN a.ts AND a.expires
  GROUP BY a.id, a.seller)
SELECT seller, CAST(AVG(winning) AS BIGINT)
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY seller ORDER BY id DESC) AS place FROM won)
WHERE place <= 10
GROUP BY seller
