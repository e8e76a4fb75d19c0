package io.sluice.engine.ingest;

import io.sluice.engine.api.StreamStatus;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is wrong with a feed, if anything.
 *
 * @param outage why its source is away
 * @param storage why its journal cannot be written
 */
record FeedHealth(@Nullable String outage, @Nullable String storage) {
  static final FeedHealth WELL = new FeedHealth(null, null);

  private static final Logger LOG = LoggerFactory.getLogger(FeedHealth.class);

  /** What to tell a new reader. */
  List<String> warnings(String stream) {
    return news(WELL, stream);
  }

  /** What to tell the readers that knew the earlier state. */
  List<String> news(FeedHealth earlier, String stream) {
    List<String> news = new ArrayList<>();
    if ((outage == null) != (earlier.outage == null)) {
      news.add(
          "The source of "
              + stream
              + (outage == null
                  ? " has reconnected"
                  : " is disconnected and will reconnect" + outage));
    }
    if ((storage == null) != (earlier.storage == null)) {
      news.add(
          "The journal of "
              + stream
              + (storage == null
                  ? " can be written again"
                  : " cannot be written, so no event is taken or acknowledged until it can: "
                      + storage));
    }
    return news;
  }

  /** For a feed that keeps history, which may have no reader to tell. */
  static void log(String news) {
    LOG.warn("{}", news);
  }

  StreamStatus.State state() {
    if (storage != null) {
      return StreamStatus.State.BLOCKED;
    }
    return outage == null ? StreamStatus.State.CONNECTED : StreamStatus.State.RECONNECTING;
  }

  @Nullable String problem(String stream) {
    return equals(WELL) ? null : String.join("; ", warnings(stream));
  }
}
