package io.sluice.benchmarks.nexmark;

import static io.sluice.benchmarks.nexmark.AuctionEvent.Kind.AUCTION;
import static io.sluice.benchmarks.nexmark.AuctionEvent.Kind.BID;
import static io.sluice.benchmarks.nexmark.AuctionEvent.Kind.PERSON;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;

/** The queries. Both engines run the same text, which is in the resource of the query's name. */
enum Query {
  Q0(8_000, BID),
  Q1(6_000, BID),
  Q2(16_000, BID),
  Q3(16_000, PERSON, AUCTION),
  Q4(1_000, AUCTION, BID),
  Q5(2_000, BID),
  Q6(1_000, AUCTION, BID),
  Q7(600, BID),
  Q8(16_000, PERSON, AUCTION),
  Q9(600, AUCTION, BID),
  Q10(4_000, BID),
  Q11(1_600, BID),
  Q12(3_000, BID),
  Q13(8_000, BID),
  Q14(8_000, BID),
  Q15(2_000, BID),
  Q16(600, BID),
  Q17(2_000, BID),
  Q18(1_000, BID),
  Q19(1_000, BID),
  Q20(1_000, AUCTION, BID),
  Q21(1_200, BID),
  Q22(2_000, BID);

  /** How many events are made for it, of all kinds: enough to keep Flink busy for some seconds. */
  final int events;

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  final List<AuctionEvent.Kind> inputs;

  Query(int thousands, AuctionEvent.Kind... inputs) {
    this.events = thousands * 1_000;
    this.inputs = List.of(inputs);
  }

  String sql() throws IOException {
    try (InputStream text = requireNonNull(Query.class.getResourceAsStream(this + ".sql"))) {
      return new String(text.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  /** Whether its bids are timed by their arrival, which is then the column {@code rowtime}. */
  boolean onProcessingTime() {
    return this == Q12 || this == Q13;
  }

  /**
   * Whether its windows differ from run to run. Then its rows begin with a key and a count, and the
   * total of each key is compared.
   */
  boolean comparesTotals() {
    return this == Q12;
  }

  boolean readsSideInput() {
    return this == Q13;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
