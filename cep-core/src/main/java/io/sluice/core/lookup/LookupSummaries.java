package io.sluice.core.lookup;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.join.Join;
import io.sluice.core.operator.JoinCondition;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.operator.OperatorContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns what a lookup table has for a row into the one row of its {@link PartnerSummary}. */
final class LookupSummaries {
  private final Join join;
  private final PartnerSummary summary;
  private final JoinCondition.@Nullable Matcher condition;
  private final OperatorContext context;
  private final Summarizer summarizer;

  /** With no key, every row finds the same cached list, which is the whole table. */
  private @Nullable List<?> lastFound;

  private LookupTable.Answer lastSummary = new LookupTable.Answer(List.of(), null);

  LookupSummaries(Join join, PartnerSummary summary, OperatorContext context) {
    this.join = join;
    this.summary = summary;
    this.condition = join.condition() == null ? null : join.condition().create(context);
    this.context = context;
    this.summarizer = new Summarizer(summary, join.left(), context);
  }

  @SuppressWarnings("ReferenceEquality")
  LookupTable.Answer of(Batch batch, int row, LookupTable.Answer found) {
    if (found.failure() != null) {
      return found;
    }
    if (found.rows() != lastFound || !summary.followsFromKey()) {
      lastSummary = summarize(batch.rows().slice(row, row + 1), found);
      // A row error is reported for each row that it costs.
      lastFound = lastSummary.rows().isEmpty() ? null : found.rows();
    }
    return lastSummary;
  }

  private LookupTable.Answer summarize(Rows left, LookupTable.Answer found) {
    List<List<@Nullable Object>> result = new ArrayList<>(1);
    PairCandidates candidates =
        new PairCandidates(
            join,
            condition,
            (places, count) ->
                Rows.of(
                    join.right(),
                    Arrays.stream(places, 0, count).mapToObj(found.rows()::get).toList()),
            context,
            left,
            summarizer.before(
                left,
                (rows, values, complete) -> {
                  if (values.size() > 0) {
                    result.add(values.box(0, summary.fields()));
                  }
                }));
    for (int place = 0; place < found.rows().size(); place++) {
      candidates.add(0, place);
    }
    candidates.flush(1);
    return new LookupTable.Answer(result, null);
  }
}
