-- Converts each price from dollars to euros.
SELECT auction, bidder, price * 0.908, ts, extra FROM bid
