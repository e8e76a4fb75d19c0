package io.sluice.connectors.spi;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where standing queries write. Immutable; it may be open for many queries at once. */
@FunctionalInterface
public interface Sink {
  /**
   * A sink that gives each row an address, as by a bound {@link Template}. The function throws a
   * {@link SluiceException} for a row that has none.
   */
  static <A> Sink of(
      Function<SinkRows, Function<List<@Nullable Object>, A>> bind,
      BiFunction<SinkRows, Function<List<@Nullable Object>, A>, SinkWriter> open) {
    return new Sink() {
      @Override
      public void check(SinkRows rows) {
        var unused = bind.apply(rows);
      }

      @Override
      public Consumer<List<@Nullable Object>> rowCheck(SinkRows rows) {
        Function<List<@Nullable Object>, A> address = bind.apply(rows);
        return row -> {
          var unused = address.apply(row);
        };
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
   * Throws a {@link SluiceException} for a row that a writer would refuse without asking the
   * outside. With {@code connectors=memory} it stands in for the writer. Opens nothing.
   */
  default Consumer<List<@Nullable Object>> rowCheck(SinkRows rows) {
    return row -> {};
  }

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
