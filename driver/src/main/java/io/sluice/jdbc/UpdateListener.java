package io.sluice.jdbc;

import java.sql.SQLException;
import java.sql.SQLWarning;
import org.jspecify.annotations.Nullable;

/**
 * Takes the updates of a subscription. Called by that subscription's own thread, one call at a
 * time.
 */
@FunctionalInterface
public interface UpdateListener {
  /**
   * Takes one update. What it throws goes to {@link #onError}, and later updates still come.
   *
   * @param newEvents the rows that enter the result, or under {@code RSTREAM} leave it; null if
   *     none
   * @param oldEvents under {@code IRSTREAM}, the rows that leave the result; null if none
   */
  void update(Event @Nullable [] newEvents, Event @Nullable [] oldEvents) throws Exception;

  /**
   * Takes an {@link SQLWarning} for a problem after which the query goes on, such as a row error,
   * and any other exception for the failure of the query. Unless overridden, it logs them.
   */
  default void onError(SQLException error) {
    System.getLogger(UpdateListener.class.getName())
        .log(System.Logger.Level.WARNING, error.getMessage(), error.getCause());
  }

  /** The last call, when the query has ended or failed. Closing does not cause it. */
  default void onEnd() {}
}
