package io.sluice.core.result;

import io.sluice.core.batch.ValueSizes;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.core.state.ValueKey;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows of boxed values by key, in the order in which the keys came. */
final class BoxedRows {
  private static final long BYTES_PER_ENTRY = 96;

  private Map<ValueKey, List<?>> rows = new LinkedHashMap<>();
  private long bytes;

  @Nullable List<?> get(ValueKey key) {
    return rows.get(key);
  }

  void put(ValueKey key, List<?> row) {
    List<?> replaced = rows.put(key, row);
    bytes += bytesOf(key, row) - (replaced == null ? 0 : bytesOf(key, replaced));
  }

  /** For rows that have no key, and are only cleared together. */
  void append(List<?> row) {
    put(new ValueKey((long) rows.size()), row);
  }

  void remove(ValueKey key) {
    List<?> row = rows.remove(key);
    bytes -= row == null ? 0 : bytesOf(key, row);
  }

  void removeIf(BiPredicate<ValueKey, List<?>> test) {
    rows.entrySet().stream()
        .filter(entry -> test.test(entry.getKey(), entry.getValue()))
        .map(Map.Entry::getKey)
        .toList()
        .forEach(this::remove);
  }

  Map.Entry<ValueKey, List<?>> oldest() {
    return rows.entrySet().iterator().next();
  }

  Stream<List<?>> values() {
    return rows.values().stream();
  }

  void forEach(BiConsumer<ValueKey, List<?>> action) {
    rows.forEach(action);
  }

  /** A map that is cleared would keep the table of its largest period. */
  void clear() {
    rows = new LinkedHashMap<>();
    bytes = 0;
  }

  boolean isEmpty() {
    return rows.isEmpty();
  }

  long bytes() {
    return bytes;
  }

  private static long bytesOf(ValueKey key, List<?> row) {
    return BYTES_PER_ENTRY + ValueSizes.estimate(key.value()) + ValueSizes.estimate(row);
  }

  void write(StateWriter state) {
    state.writeInt(rows.size());
    rows.forEach(
        (key, row) -> {
          state.writeValue(key.value());
          state.writeValue(row);
        });
  }

  void read(StateReader state) {
    for (int left = state.readInt(); left > 0; left--) {
      put(new ValueKey(state.readValue()), state.readList());
    }
  }
}
