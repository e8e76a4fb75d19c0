package io.sluice.connectors.table.lookup;

import io.sluice.core.operator.LookupTable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a table holds for one key. Shared, so nobody changes it.
 *
 * @param rows each with a boxed value for every declared column; none after a failure
 * @param failure why this key cannot be joined, such as a value that does not fit its column
 */
public record Matches(List<List<@Nullable Object>> rows, Optional<String> failure) {
  static final Matches NONE = new Matches(List.of(), Optional.empty());

  public LookupTable.Answer answer() {
    return new LookupTable.Answer(rows, failure.orElse(null));
  }
}
