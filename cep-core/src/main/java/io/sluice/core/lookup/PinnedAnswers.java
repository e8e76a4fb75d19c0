package io.sluice.core.lookup;

import io.sluice.core.batch.ValueSizes;
import io.sluice.core.batch.Values;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.Stateful;
import io.sluice.core.state.RowKey;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The answer that each row now in a changing result was joined with. Equal rows leave oldest first.
 */
final class PinnedAnswers implements Stateful {
  private static final long BYTES_PER_ROW = 160;

  private final Map<RowKey, Deque<LookupTable.Answer>> pins = new HashMap<>();
  private long bytes;

  void pin(List<@Nullable Object> row, LookupTable.Answer answer) {
    pins.computeIfAbsent(new RowKey(row), unused -> new ArrayDeque<>(1)).add(answer);
    bytes += estimate(row, answer);
  }

  boolean has(List<@Nullable Object> row) {
    return pins.containsKey(new RowKey(row));
  }

  /** Null for a row that never entered. */
  LookupTable.@Nullable Answer release(List<@Nullable Object> row) {
    Deque<LookupTable.Answer> answers = pins.get(new RowKey(row));
    if (answers == null) {
      return null;
    }
    LookupTable.Answer answer = answers.remove();
    if (answers.isEmpty()) {
      pins.remove(new RowKey(row));
    }
    bytes -= estimate(row, answer);
    return answer;
  }

  long bytes() {
    return bytes;
  }

  @Override
  public byte[] snapshot(int shard) {
    StateWriter state = new StateWriter();
    pins.forEach(
        (key, answers) -> {
          List<?> row = key.values();
          if (Math.floorMod(Values.hash(row), Operator.SHARDS) == shard) {
            for (LookupTable.Answer answer : answers) {
              state.writeBoolean(true);
              state.writeValue(row);
              state.writeValue(answer.rows());
              state.writeValue(answer.failure());
            }
          }
        });
    state.writeBoolean(false);
    return state.toBytes();
  }

  @Override
  public void restore(int shard, int version, byte[] saved) {
    StateReader state = new StateReader(saved);
    while (state.readBoolean()) {
      List<@Nullable Object> row = new ArrayList<>(state.readList());
      List<List<@Nullable Object>> matches = new ArrayList<>();
      state.readList().forEach(match -> matches.add(new ArrayList<>((List<?>) match)));
      pin(row, new LookupTable.Answer(matches, (String) state.readValue()));
    }
  }

  private static long estimate(List<@Nullable Object> row, LookupTable.Answer answer) {
    return BYTES_PER_ROW + ValueSizes.estimate(row) + ValueSizes.estimate(answer.rows());
  }
}
