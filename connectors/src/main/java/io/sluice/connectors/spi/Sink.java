package io.sluice.connectors.spi;

import java.util.function.BiFunction;
import java.util.function.Function;

/** Where standing queries write. Immutable; it may be open for many queries at once. */
@FunctionalInterface
public interface Sink {
  /**
   * A sink that checks rows by making of them what its writer needs, such as a bound {@link
   * Template}.
   */
  static <T> Sink of(Function<SinkRows, T> bind, BiFunction<SinkRows, T, SinkWriter> open) {
    return new Sink() {
      @Override
      public void check(SinkRows rows) {
        var unused = bind.apply(rows);
      }

      @Override
      public SinkWriter open(SinkRows rows) {
        return open.apply(rows, bind.apply(rows));
      }
    };
  }

  /**
   * Checks a query's rows when it is created. Opens nothing.
   *
   * @throws SluiceException to refuse the query
   */
  default void check(SinkRows rows) {}

  /**
   * Prepares to write one query's rows. Does not wait for the outside. With a key, each list that
   * the writer is given has at most one change for each value of it.
   */
  SinkWriter open(SinkRows rows);

  /**
   * As {@link SinkWriter#finish}, when the gateway starts and before any query writes. It is for a
   * target in which one query's unfinished write would spoil another's. Does not wait for a
   * network.
   *
   * @return false to leave the intent to the query's writer
   */
  default boolean repair(byte[] intent, IntentLog intents) throws InterruptedException {
    return false;
  }
}
