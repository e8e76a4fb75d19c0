package io.sluice.engine.query;

import java.util.function.Consumer;

/** The materialized views, as the queries of clients follow them. */
public interface Views {
  /** A reader's hold on a view. */
  interface Watch extends AutoCloseable {
    /** Says that the reader has room again. */
    void resume();

    @Override
    void close();
  }

  /** Returns once the reader has the rows that hold every INSERT so far. */
  Watch follow(String view, ViewReader reader, Consumer<String> warnings);
}
