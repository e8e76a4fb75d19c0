package io.sluice.planner.finite;

import io.sluice.core.batch.Column;
import io.sluice.core.layout.Derivation;
import io.sluice.core.scan.ColumnTest;
import io.sluice.core.scan.ScanFilter;
import io.sluice.core.scan.Split;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.catalog.StreamSchema;
import io.sluice.planner.plan.CalcStep;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.runtime.CalcSpec;
import io.sluice.planner.scan.RowStep;
import io.sluice.planner.scan.RowStream;
import io.sluice.planner.scan.ScanStream;
import io.sluice.planner.scan.SerialStream;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * Narrows the scan of a view or a stored table to a few keys. It is sorted by its key, so those
 * rows are soon found.
 */
final class KeyLookup {
  /** More keys than these touch most pages, and testing each row against them costs time. */
  private static final int MOST_KEYS = 1024;

  private static final Derivation.Node WIDENING =
      new Derivation.Node(Derivation.Action.CALL, "CAST " + DataType.BIGINT, 1);

  private KeyLookup() {}

  /** Whether the rows, which are those of the node, can be narrowed. */
  static boolean suits(RowStream rows, PlanNode node) {
    return rows instanceof ScanStream
        && node.scans().stream().allMatch(read -> read.stream().kind() == StreamSchema.Kind.VIEW);
  }

  /**
   * The rows, perhaps without those whose key equals none of the given ones.
   *
   * @param fields those of the rows
   * @param key the columns of the rows that the {@code wanted} ones are compared with
   */
  static RowStream narrow(
      ScanStream scan, List<Field> fields, List<Integer> key, Column[] wanted, int count) {
    if (count > MOST_KEYS) {
      return scan;
    }
    ScanFilter filter = scan.filter();
    for (int part = 0; part < key.size(); part++) {
      DataType type = fields.get(key.get(part)).type();
      int origin = origin(scan, key.get(part)).orElse(Split.ROWTIME);
      if (origin != Split.ROWTIME && hasExactValues(type.kind())) {
        List<Object> values = new ArrayList<>();
        for (int row = 0; row < count; row++) {
          Object value = wanted[part].box(row, type);
          if (value != null) {
            values.add(value);
          }
        }
        if (values.isEmpty()) {
          return new SerialStream(scan.host(), output -> {});
        }
        filter = filter.and(ColumnTest.among(origin, values));
      }
    }
    return scan.over(scan.split(), filter);
  }

  private static boolean hasExactValues(TypeKind kind) {
    return kind.isInteger()
        || kind == TypeKind.STRING
        || kind == TypeKind.DATETIME
        || kind == TypeKind.DATE;
  }

  /** As {@link ScanStream#origin}, and also of an INT that is compared as a BIGINT. */
  private static OptionalInt origin(ScanStream scan, int column) {
    OptionalInt origin = OptionalInt.of(column);
    for (int index = scan.steps().size() - 1; index >= 0 && origin.isPresent(); index--) {
      RowStep step = scan.steps().get(index);
      int output = origin.getAsInt();
      origin = step.origin(output);
      if (origin.isEmpty() && step instanceof CalcStep computed) {
        origin = widened(computed.calc(), output);
      }
    }
    return origin;
  }

  private static OptionalInt widened(CalcSpec calc, int output) {
    List<Derivation.Node> nodes = calc.derivations().get(output).nodes();
    return nodes.size() == 2
            && nodes.get(0).action() == Derivation.Action.COLUMN
            && nodes.get(1).equals(WIDENING)
            && calc.inputs().get(nodes.get(0).number()).type().kind().isInteger()
        ? OptionalInt.of(nodes.get(0).number())
        : OptionalInt.empty();
  }
}
