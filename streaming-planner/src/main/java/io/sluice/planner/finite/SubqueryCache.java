package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.state.Keys;
import io.sluice.core.state.RowKey;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.spill.HeldState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A subquery's recent answers, by their arguments. */
final class SubqueryCache<T extends HeldState> implements HeldState {
  private static final long MOST_BYTES = 1 << 20;
  private static final long BYTES_PER_ANSWER = 100;

  private final Subquery subquery;
  private final PlanNode plan;
  private final FiniteRun run;
  private final Supplier<T> empty;
  private final BiConsumer<T, Batch> adder;
  private final Map<RowKey, T> known = new HashMap<>();
  private long bytes;

  SubqueryCache(
      Subquery subquery,
      PlanNode plan,
      FiniteRun run,
      Supplier<T> empty,
      BiConsumer<T, Batch> adder) {
    this.subquery = subquery;
    this.plan = plan;
    this.run = run;
    this.empty = empty;
    this.adder = adder;
  }

  /** Called each time that the operator starts on its input. */
  void restart() {
    if (!subquery.repeatable()) {
      forget();
    }
  }

  T of(Batch batch, int row) {
    List<@Nullable Object> arguments = new ArrayList<>(subquery.arguments().size());
    for (int column : subquery.arguments()) {
      arguments.add(batch.column(column).box(row, subquery.input().get(column).type()));
    }
    return of(arguments);
  }

  T of(List<@Nullable Object> arguments) {
    T answer = known.get(new RowKey(arguments));
    return answer == null ? ask(arguments) : answer;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  private T ask(List<@Nullable Object> arguments) {
    if (bytes > MOST_BYTES) {
      forget();
    }
    T answer = empty.get();
    Rows row = Rows.of(Keys.fields(subquery.input(), subquery.arguments()), List.of(arguments));
    List<Batch> bound = List.of(new Batch(row, new long[1]));
    run.holding(
        answer,
        () -> run.read(plan, subquery.binding(), bound, batch -> adder.accept(answer, batch)));
    known.put(new RowKey(arguments), answer);
    bytes += BYTES_PER_ANSWER + ValueSizes.estimate(arguments) + answer.bytes();
    return answer;
  }

  private void forget() {
    known.clear();
    bytes = 0;
  }
}
