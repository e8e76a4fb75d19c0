package io.sluice.planner.finite;

import io.sluice.core.batch.Batch;
import io.sluice.core.batch.ValueSizes;
import io.sluice.core.operator.OutputBuffer;
import io.sluice.core.spi.Field;
import io.sluice.core.state.ValueKey;
import io.sluice.planner.plan.FiniteOperator;
import io.sluice.planner.plan.FiniteRun;
import io.sluice.planner.plan.PlanNode;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The rows that have entered and not left by the end. Of equal ones, the oldest leaves first. */
public record NetRows(List<Field> fields) implements FiniteOperator {
  private static final long BYTES_PER_ROW = 200;

  @Override
  public void run(List<PlanNode> inputs, FiniteRun run, Consumer<Batch> output) {
    Present present = new Present(fields);
    run.holding(
        present,
        () -> {
          run.read(inputs.get(0), present::change);
          present.give(run.buffer(fields, output));
        });
  }

  @Override
  public String explain() {
    return "Keep the rows that have not left";
  }

  @Override
  public boolean keepsOrder() {
    return true;
  }

  private record Row(List<@Nullable Object> values, long start) {}

  private static final class Present implements FiniteRun.Held {
    private final List<Field> fields;
    private final Map<Long, Row> rows = new LinkedHashMap<>();
    private final Map<ValueKey, Deque<Long>> numbers = new HashMap<>();
    private long entered;
    private long bytes;

    Present(List<Field> fields) {
      this.fields = fields;
    }

    void change(Batch batch) {
      for (int row = 0; row < batch.size(); row++) {
        List<@Nullable Object> values = batch.rows().box(row, fields);
        ValueKey key = new ValueKey(values);
        Deque<Long> equal = numbers.computeIfAbsent(key, unused -> new ArrayDeque<>(1));
        long size = BYTES_PER_ROW + ValueSizes.estimate(values);
        if (batch.isRemoval(row)) {
          rows.remove(equal.removeFirst());
          bytes -= size;
        } else {
          equal.add(entered);
          rows.put(entered++, new Row(values, batch.starts()[row]));
          bytes += size;
        }
        if (equal.isEmpty()) {
          numbers.remove(key);
        }
      }
    }

    void give(OutputBuffer buffer) {
      for (Row row : rows.values()) {
        int next = buffer.nextRow();
        for (int column = 0; column < fields.size(); column++) {
          buffer.column(column).set(next, row.values.get(column));
        }
        buffer.commit(row.start);
      }
      buffer.finish();
    }

    @Override
    public long bytes() {
      return bytes;
    }
  }
}
