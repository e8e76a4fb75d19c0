-- Adds a value from a table to each bid.
SELECT b.auction, b.bidder, b.price, b.ts, s.label
FROM bid b JOIN side_input FOR SYSTEM_TIME AS OF b.rowtime AS s ON s.id = MOD(b.auction, 10000)
