package io.sluice.benchmarks.nexmark;

import java.sql.SQLException;
import java.util.Locale;

/** Something that happens at the auction site. Times are epoch milliseconds. */
sealed interface AuctionEvent {
  /** The streams, whose columns are spelled alike for both engines. */
  enum Kind {
    PERSON(
        "id BIGINT, name STRING, email STRING, credit_card STRING, city STRING, state STRING,"
            + " ts TIMESTAMP(3), extra STRING"),
    AUCTION(
        "id BIGINT, item STRING, description STRING, initial_bid BIGINT, reserve BIGINT,"
            + " ts TIMESTAMP(3), expires TIMESTAMP(3), seller BIGINT, category BIGINT,"
            + " extra STRING"),
    BID(
        "auction BIGINT, bidder BIGINT, price BIGINT, channel STRING, url STRING,"
            + " ts TIMESTAMP(3), extra STRING");

    final String columns;

    Kind(String columns) {
      this.columns = columns;
    }

    String stream() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** An engine's own form of a row, which is built column by column. */
  interface Cells {
    Cells number(long value) throws SQLException;

    Cells time(long millis) throws SQLException;

    Cells text(String value) throws SQLException;
  }

  void writeTo(Cells cells) throws SQLException;

  record Person(
      long id,
      String name,
      String email,
      String creditCard,
      String city,
      String state,
      long ts,
      String extra)
      implements AuctionEvent {
    @Override
    public void writeTo(Cells cells) throws SQLException {
      cells.number(id).text(name).text(email).text(creditCard);
      cells.text(city).text(state).time(ts).text(extra);
    }
  }

  record Auction(
      long id,
      String item,
      String description,
      long initialBid,
      long reserve,
      long ts,
      long expires,
      long seller,
      long category,
      String extra)
      implements AuctionEvent {
    @Override
    public void writeTo(Cells cells) throws SQLException {
      cells.number(id).text(item).text(description).number(initialBid).number(reserve);
      cells.time(ts).time(expires).number(seller).number(category).text(extra);
    }
  }

  record Bid(
      long auction, long bidder, long price, String channel, String url, long ts, String extra)
      implements AuctionEvent {
    @Override
    public void writeTo(Cells cells) throws SQLException {
      cells.number(auction).number(bidder).number(price);
      cells.text(channel).text(url).time(ts).text(extra);
    }
  }
}
