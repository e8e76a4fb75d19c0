package io.sluice.core.time;

import io.sluice.core.spi.Field;
import java.util.List;

/**
 * How the gate of an edge stream matches its edges.
 *
 * @param fields the columns of the rows that the gate gets
 * @param identity the columns in which an end edge must equal its start edge, besides the
 *     timestamp: all but the end. They must hold their values whether or not a query reads them.
 * @param maxBytes the memory that open edges may hold; a start edge beyond it is rejected
 */
public record EdgeRules(List<Field> fields, List<Integer> identity, long maxBytes) {
  /** For streams that have no edges. */
  public static final EdgeRules NONE = new EdgeRules(List.of(), List.of(), 0);

  public EdgeRules {
    fields = List.copyOf(fields);
    identity = List.copyOf(identity);
  }
}
