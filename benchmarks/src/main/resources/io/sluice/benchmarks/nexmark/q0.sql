-- Passes every bid through.
SELECT auction, bidder, price, ts, extra FROM bid
