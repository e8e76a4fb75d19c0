package io.sluice.core.lookup;

import io.sluice.core.aggregate.Aggregates;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.batch.Rows;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.util.List;

/** Computes a {@link PartnerSummary} for each row of a batch, which is a group of its own. */
final class Summarizer {
  private final List<Field> leftFields;
  private final List<Field> fields;
  private final OperatorContext context;
  private final Aggregates aggregates;
  private final Receiver arguments;

  /** For each row, how many of its pairs have been lost to a row error. */
  private int[] lost = {};

  Summarizer(PartnerSummary summary, List<Field> leftFields, OperatorContext context) {
    this.leftFields = leftFields;
    this.fields = summary.fields();
    this.context = context;
    this.aggregates = new Aggregates(summary.calls(), summary.argumentFields(), context);
    this.arguments =
        summary.arguments().create(context, Receiver.untimed(this::add, () -> {})).input(0);
  }

  /** Takes the pairs of these rows, and gives the sink one for each row. */
  TableProbe.Sink before(Rows left, TableProbe.Sink sink) {
    aggregates.reserve(left.size());
    if (lost.length < left.size()) {
      lost = new int[left.size()];
    }
    return new TableProbe.Sink() {
      private int given;

      @Override
      public void accept(int[] rows, Rows partners, int complete) {
        compute(left, rows, partners);
        give(left, given, complete, sink);
        given = complete;
      }
    };
  }

  /** A pair's arrival number is its row, so that it is still known when others have failed. */
  private void compute(Rows left, int[] rows, Rows partners) {
    int count = partners.size();
    if (count == 0) {
      return;
    }
    long[] owners = new long[count];
    for (int pair = 0; pair < count; pair++) {
      owners[pair] = rows[pair];
      lost[rows[pair]]++;
    }
    arguments.accept(
        new Batch(PairOutput.pick(left, rows, count).beside(partners), RowArrays.zeros(count))
            .withArrivals(owners));
  }

  private void add(Batch computed) {
    int[] owners = new int[computed.size()];
    for (int pair = 0; pair < owners.length; pair++) {
      owners[pair] = (int) computed.arrival(pair);
      lost[owners[pair]]--;
    }
    aggregates.addAll(owners, computed.rows().columnArray(), 0, owners.length);
  }

  private void give(Rows left, int from, int to, TableProbe.Sink sink) {
    ColumnBuilder[] results = ColumnBuilder.of(fields, to - from);
    int[] rows = new int[to - from];
    int count = 0;
    for (int row = from; row < to; row++) {
      if (lost[row] == 0 && setResults(left, row, results, count)) {
        rows[count++] = row;
      }
      lost[row] = 0;
      aggregates.clear(row);
    }
    sink.accept(rows, Rows.built(count, results), to);
  }

  private boolean setResults(Rows left, int row, ColumnBuilder[] results, int target) {
    SluiceException failure = aggregates.setResults(row, results, 0, target);
    if (failure != null) {
      context.rowError(failure.getMessage(), () -> left.box(row, leftFields).toString());
    }
    return failure == null;
  }
}
