package io.sluice.core.lookup;

import io.sluice.core.batch.ValueSizes;
import io.sluice.core.batch.Values;
import io.sluice.core.operator.LookupTable;
import io.sluice.core.operator.Operator;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The answers that rows now in a changing result were joined with, by key. */
final class PinnedAnswers {
  private static final long BYTES_PER_KEY = 96;

  private static final class Pin {
    final LookupTable.Answer answer;
    final long bytes;
    long rows;

    Pin(List<@Nullable Object> key, LookupTable.Answer answer) {
      this.answer = answer;
      this.bytes = BYTES_PER_KEY + ValueSizes.estimate(key) + ValueSizes.estimate(answer.rows());
    }
  }

  private final Map<List<@Nullable Object>, Pin> pins = new HashMap<>();
  private long bytes;

  LookupTable.@Nullable Answer get(List<@Nullable Object> key) {
    Pin pin = pins.get(key);
    return pin == null ? null : pin.answer;
  }

  /** Counts rows with the key as entered, or if negative as left. */
  void count(List<@Nullable Object> key, LookupTable.Answer answer, long rows) {
    Pin pin = pins.get(key);
    if (pin == null) {
      pin = new Pin(key, answer);
      pins.put(key, pin);
      bytes += pin.bytes;
    }
    pin.rows += rows;
    if (pin.rows <= 0) {
      pins.remove(key);
      bytes -= pin.bytes;
    }
  }

  long bytes() {
    return bytes;
  }

  byte[] snapshot(int shard) {
    StateWriter state = new StateWriter();
    pins.forEach(
        (key, pin) -> {
          if (Math.floorMod(Values.hash(key), Operator.SHARDS) == shard) {
            state.writeBoolean(true);
            state.writeValue(key);
            state.writeValue(pin.answer.rows());
            state.writeValue(pin.answer.failure());
            state.writeLong(pin.rows);
          }
        });
    state.writeBoolean(false);
    return state.toBytes();
  }

  void restore(byte[] saved) {
    StateReader state = new StateReader(saved);
    while (state.readBoolean()) {
      List<@Nullable Object> key = new ArrayList<>(state.readList());
      List<List<@Nullable Object>> rows = new ArrayList<>();
      state.readList().forEach(row -> rows.add(new ArrayList<>((List<?>) row)));
      count(key, new LookupTable.Answer(rows, (String) state.readValue()), state.readLong());
    }
  }
}
