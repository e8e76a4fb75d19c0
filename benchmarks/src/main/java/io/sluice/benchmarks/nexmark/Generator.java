package io.sluice.benchmarks.nexmark;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Makes the events, in order of time. Of every 50, one is a person, three are auctions and the rest
 * bids. One recent auction draws half the bids, and one recent person each makes three quarters of
 * the bids and of the auctions. The others are spread over recent ids and a few that are yet to
 * come. A person is about 200 bytes, an auction 500, and a bid 100 without its channel and URL.
 */
final class Generator {
  private static final int ROUND = 50;
  private static final int AUCTIONS_PER_ROUND = 3;
  private static final long FIRST_ID = 1_000;
  private static final int OPEN_AUCTIONS = 100;
  private static final int ACTIVE_PEOPLE = 1_000;
  private static final int IDS_AHEAD = 10;
  private static final int IDS_PER_HOT_ID = 100;
  private static final int FIRST_CATEGORY = 10;
  private static final int CATEGORIES = 5;
  private static final int COLD_CHANNELS = 10_000;

  /** Shortly before a change of the hour, which one query tells apart. */
  private static final long START = Instant.parse("2026-03-02T18:59:30Z").toEpochMilli();

  private static final List<String> HOT_CHANNELS = List.of("Apple", "Google", "Facebook", "Baidu");
  private static final List<String> STATES = List.of("AZ", "CA", "ID", "OR", "WA", "WY");
  private static final List<String> CITIES =
      List.of("Tucson", "Fresno", "Nampa", "Eugene", "Spokane", "Laramie", "San Diego", "Salem");

  private final AuctionEvent.Kind kind;
  private final int eventsPerSecond;
  private final SplittableRandom random;
  private final String letters;
  private final List<String> urls;
  private long number;
  private long people;
  private long auctions;

  /** Makes the events of one kind. They are the same each time, and no two share a string. */
  Generator(AuctionEvent.Kind kind, int eventsPerSecond) {
    this.kind = kind;
    this.eventsPerSecond = eventsPerSecond;
    random = new SplittableRandom(kind.name().hashCode());
    letters =
        random
            .ints(1 << 16, 'a', 'z' + 1)
            .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
            .toString();
    urls = IntStream.range(0, HOT_CHANNELS.size() + COLD_CHANNELS).mapToObj(this::url).toList();
  }

  /** Those of its kind among the next {@code count} events. */
  List<AuctionEvent> next(int count) {
    List<AuctionEvent> events = new ArrayList<>();
    for (long end = number + count; number < end; number++) {
      AuctionEvent.Kind next = kindAt(number % ROUND);
      people += next == AuctionEvent.Kind.PERSON ? 1 : 0;
      auctions += next == AuctionEvent.Kind.AUCTION ? 1 : 0;
      if (next == kind) {
        events.add(
            switch (kind) {
              case PERSON -> person(time());
              case AUCTION -> auction(time());
              case BID -> bid(time());
            });
      }
    }
    return events;
  }

  /** The time of the next event. */
  long time() {
    return START + millisFor(number);
  }

  private static AuctionEvent.Kind kindAt(long place) {
    if (place == 0) {
      return AuctionEvent.Kind.PERSON;
    }
    return place <= AUCTIONS_PER_ROUND ? AuctionEvent.Kind.AUCTION : AuctionEvent.Kind.BID;
  }

  private AuctionEvent person(long ts) {
    return new AuctionEvent.Person(
        FIRST_ID + people - 1,
        text(4, 7) + " " + text(5, 8),
        text(3, 7) + "@" + text(3, 5) + ".example",
        String.valueOf(random.nextLong(1_000_000_000_000_000L, 10_000_000_000_000_000L)),
        copy(CITIES.get(random.nextInt(CITIES.size()))),
        copy(STATES.get(random.nextInt(STATES.size()))),
        ts,
        text(110, 160));
  }

  private AuctionEvent auction(long ts) {
    long initialBid = price();
    long meanDuration = millisFor(OPEN_AUCTIONS * ROUND / AUCTIONS_PER_ROUND);
    return new AuctionEvent.Auction(
        FIRST_ID + auctions - 1,
        text(3, 20),
        text(3, 100),
        initialBid,
        initialBid + price(),
        ts,
        ts + 1 + random.nextLong(2 * meanDuration),
        random.nextInt(4) > 0 ? hotId(people) : recentId(people, ACTIVE_PEOPLE),
        FIRST_CATEGORY + random.nextInt(CATEGORIES),
        text(310, 470));
  }

  private AuctionEvent bid(long ts) {
    int hot = HOT_CHANNELS.size();
    int channel = random.nextBoolean() ? random.nextInt(hot) : hot + random.nextInt(COLD_CHANNELS);
    return new AuctionEvent.Bid(
        random.nextBoolean() ? hotId(auctions) : recentId(auctions, OPEN_AUCTIONS),
        // The hot bidder is not the hot seller.
        random.nextInt(4) > 0 ? hotId(people) + 1 : recentId(people, ACTIVE_PEOPLE),
        price(),
        channel < hot ? copy(HOT_CHANNELS.get(channel)) : "channel-" + (channel - hot),
        copy(urls.get(channel)),
        ts,
        text(54, 82));
  }

  /** Nine in ten of the cold channels name themselves in their URL. */
  private String url(int channel) {
    String url =
        "https://www.auction.example/%s/%s/%s/item.htm?query=1"
            .formatted(text(3, 4), text(3, 4), text(3, 4));
    return channel >= HOT_CHANNELS.size() && random.nextInt(10) > 0
        ? url + "&channel_id=" + random.nextInt(Integer.MAX_VALUE)
        : url;
  }

  private static long hotId(long made) {
    return FIRST_ID + (made - 1) / IDS_PER_HOT_ID * IDS_PER_HOT_ID;
  }

  private long recentId(long made, int recent) {
    return FIRST_ID + random.nextLong(Math.max(0, made - recent), made + IDS_AHEAD);
  }

  /** In cents, from a dollar to a million, with each order of magnitude as likely. */
  private long price() {
    return Math.round(100 * StrictMath.pow(10, random.nextDouble(6)));
  }

  private long millisFor(long events) {
    return events * 1_000L / eventsPerSecond;
  }

  private String text(int shortest, int longest) {
    int from = random.nextInt(letters.length() - longest);
    return letters.substring(from, from + random.nextInt(shortest, longest + 1));
  }

  private static String copy(String text) {
    return String.valueOf(text.toCharArray());
  }
}
