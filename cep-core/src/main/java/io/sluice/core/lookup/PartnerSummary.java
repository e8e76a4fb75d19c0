package io.sluice.core.lookup;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.Rows;
import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.StatelessSpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.UserAggregate;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates that stand for all the partners of a row, as a subquery's value does. With one, an
 * inner join gives each left row once, also if it has no partner. A row whose summary cannot be
 * computed is a row error.
 *
 * @param arguments computes the {@code argumentFields} of each pair, and keeps no state
 * @param enough so many partners give a result that means the same as that of any more
 * @param followsFromKey whether it and the join's condition read only the table's columns
 */
public record PartnerSummary(
    StatelessSpec arguments,
    List<Field> argumentFields,
    List<AggregateCall> calls,
    int enough,
    boolean followsFromKey)
    implements Serializable {
  public static final int ALL_PARTNERS = Integer.MAX_VALUE;

  /** The columns that take the place of the table's. */
  public List<Field> fields() {
    return calls.stream().map(call -> call.resultField(argumentFields)).toList();
  }

  /** The results of some calls for no rows. */
  public static List<@Nullable Object> ofNoRows(List<AggregateCall> calls, List<Field> input) {
    List<Field> fields = calls.stream().map(call -> call.resultField(input)).toList();
    OperatorContext noRows =
        new OperatorContext() {
          @Override
          public void rowError(String reason, Supplier<String> row) {
            throw new SluiceException(ErrorCode.INVALID_VALUE, reason);
          }

          @Override
          public void checkAlive() {}

          @Override
          public long maxWindowsPerEvent() {
            return 0;
          }
        };
    Aggregates empty = new Aggregates(calls, input, noRows);
    empty.reserve(0);
    ColumnBuilder[] results = ColumnBuilder.of(fields, 1);
    SluiceException failure = empty.setResults(0, results, 0, 0);
    if (failure != null) {
      throw failure;
    }
    return Rows.built(1, results).box(0, fields);
  }

  /** The columns of a join's output, from those of its pairs. */
  List<ColumnLineage> describe(Lineage left, List<ColumnLineage> pairs) {
    List<ColumnLineage> given = arguments.describe(List.of(left.withColumns(pairs))).columns();
    List<ColumnLineage> columns = new ArrayList<>(left.columns());
    for (AggregateCall call : calls) {
      UserAggregate<?> user = call.user();
      columns.add(
          ColumnLineage.of(
              call.resultType(argumentFields),
              (call.distinct() ? "DISTINCT " : "") + (user == null ? call.kind() : user.name()),
              call.arguments().stream().map(given::get).toList()));
    }
    return columns;
  }

  static String explain(@Nullable PartnerSummary summary) {
    return summary == null
        ? ""
        : ", giving " + AggregateCall.explain(summary.calls, summary.argumentFields);
  }
}
