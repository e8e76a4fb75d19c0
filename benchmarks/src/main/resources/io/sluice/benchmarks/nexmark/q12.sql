-- How many bids a person makes in each second of processing time.
SELECT bidder, COUNT(*), window_start, window_end
FROM TABLE(TUMBLE(TABLE bid, DESCRIPTOR(rowtime), INTERVAL '1' SECOND))
GROUP BY bidder, window_start, window_end
