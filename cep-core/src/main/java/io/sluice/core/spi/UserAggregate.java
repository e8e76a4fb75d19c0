package io.sluice.core.spi;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate function of the user's own, which works in every window. The engine keeps a state
 * for each group, or for each part of a window, and merges them as it needs to. The function itself
 * is shared between queries and threads, and holds nothing that changes.
 *
 * <p>A method that returns a state may change the one it got as {@code state} and return that.
 * Values are in the boxed form that {@link TypeKind} gives. An exception from {@link #add} or
 * {@link #result} is a row error; any other fails the query.
 *
 * @param <S> the running value
 */
public interface UserAggregate<S> extends Serializable {
  /** The name in SQL. */
  String name();

  /** The result's type. Throws a {@link SluiceException} for arguments that it does not take. */
  DataType resultType(List<DataType> argumentTypes);

  /** A new state, for no rows. */
  S start(List<DataType> argumentTypes);

  /** Adds a row. Rows in which an argument is NULL are skipped. */
  S add(S state, List<Object> arguments);

  /** Adds the rows of {@code later}, which must stay as it is and share nothing that changes. */
  S merge(S state, S later);

  /** The result so far. More rows may be added afterwards, and must not change what it returned. */
  @Nullable Object result(S state);

  byte[] toBytes(S state);

  S fromBytes(byte[] bytes);

  /** Whether rows must be added in order of time. The query then waits for the CTI. */
  default boolean dependsOnOrder() {
    return false;
  }

  /** The heap that a state holds, for the limit on a query's state. Override it if states grow. */
  default long estimateBytes(S state) {
    return 64;
  }
}
