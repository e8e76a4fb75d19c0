package io.sluice.core.spi;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A function that SQL can call, found by {@link java.util.ServiceLoader}. One instance serves all
 * queries, from many threads. It is serializable because a plan that uses it may be shipped.
 */
public interface ScalarFunction extends Serializable {
  /** The name in SQL, in any letter case. */
  String name();

  /** Arguments are converted to these types. */
  List<DataType> parameterTypes();

  DataType resultType();

  /**
   * Computes the result, which should depend on the arguments alone. Values are in the form that
   * {@link TypeKind} gives. An exception is a row error that shows the exception's message.
   */
  @Nullable Object apply(List<@Nullable Object> arguments);
}
