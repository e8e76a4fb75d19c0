package io.sluice.engine.ingest;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Sets;
import com.google.common.collect.Table;
import io.sluice.connectors.format.decode.DecoderState;
import io.sluice.core.spi.Bytes;
import io.sluice.storage.KeyedRows;
import io.sluice.storage.Storage;
import io.sluice.storage.disk.Checksums;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What the decoders of journalled streams remember, and the table that stores it. Thread-safe. */
final class DecoderStates {
  /** One stream's state, and the row of each of its keys. */
  private record Kept(DecoderState state, Map<String, Long> rows) {}

  private final Supplier<KeyedRows> table;
  private @Nullable Map<Long, Kept> streams;

  DecoderStates(Storage storage) {
    this.table =
        Suppliers.memoize(() -> storage.rows("decoder_state", List.of("stream", "name", "data")));
  }

  synchronized DecoderState of(long stream) {
    return kept(stream).state();
  }

  /** Stores what has changed. The caller keeps the stream's decoders still. */
  synchronized void save(long stream) {
    Kept kept = kept(stream);
    kept.state().save(changed -> write(stream, kept, changed));
  }

  /** The stream's source may have missed messages. The caller keeps its decoders still. */
  synchronized void interrupt(long stream) {
    if (streams != null && streams.containsKey(stream)) {
      of(stream).interrupt();
    }
  }

  synchronized void keepOnly(Set<Long> ids) {
    Map<Long, Kept> all = streams;
    if (all != null) {
      for (Long dropped : Sets.difference(all.keySet(), ids).immutableCopy()) {
        table.get().change(kept(dropped).rows().values(), Map.of());
        all.remove(dropped);
      }
    }
  }

  /** A key keeps its row, since some change with every batch. */
  private void write(long stream, Kept kept, Set<String> changed) {
    List<Long> removed = new ArrayList<>();
    Map<String, Long> rows = new HashMap<>();
    Map<Long, List<Object>> written = new HashMap<>();
    long last = kept.rows().keySet().containsAll(changed) ? 0 : table.get().lastKey();
    for (String name : changed) {
      Optional<Bytes> value = kept.state().get(name);
      Long row = kept.rows().get(name);
      if (value.isPresent()) {
        long place = row == null ? ++last : row;
        rows.put(name, place);
        written.put(place, List.of(stream, name, Checksums.seal(value.get().toArray())));
      } else if (row != null) {
        removed.add(row);
      }
    }
    table.get().change(removed, written);
    changed.forEach(kept.rows()::remove);
    kept.rows().putAll(rows);
  }

  private Kept kept(long stream) {
    if (streams == null) {
      streams = load();
    }
    return streams.computeIfAbsent(stream, unused -> new Kept(new DecoderState(), new HashMap<>()));
  }

  /** A damaged value is left out, so its decoder reports what it then does not know. */
  private Map<Long, Kept> load() {
    Table<Long, String, Long> rows = HashBasedTable.create();
    Table<Long, String, Bytes> values = HashBasedTable.create();
    table
        .get()
        .all()
        .forEach(
            (key, row) -> {
              if (row.get(0) instanceof Long stream && row.get(1) instanceof String name) {
                rows.put(stream, name, key);
                Checksums.unseal(row.get(2) instanceof byte[] data ? data : null)
                    .ifPresent(value -> values.put(stream, name, Bytes.wrap(value)));
              }
            });
    Map<Long, Kept> loaded = new HashMap<>();
    rows.rowMap()
        .forEach(
            (stream, keys) ->
                loaded.put(
                    stream, new Kept(new DecoderState(values.row(stream)), new HashMap<>(keys))));
    return loaded;
  }
}
