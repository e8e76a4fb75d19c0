package io.sluice.benchmarks.nexmark;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** The table in which q13 looks its bids up. */
final class SideTable {
  static final String DECLARATION = "CREATE TABLE side_input (id BIGINT, label STRING)";

  private SideTable() {}

  static Map<Long, String> labels() {
    return LongStream.range(0, 10_000)
        .boxed()
        .collect(Collectors.toMap(id -> id, id -> "label-" + id));
  }
}
