-- How many bids a person makes in each session.
SELECT bidder, COUNT(*), SESSION_START(ts, INTERVAL '10' SECOND), SESSION_END(ts, INTERVAL '10' SECOND)
FROM bid
GROUP BY bidder, SESSION(ts, INTERVAL '10' SECOND)
