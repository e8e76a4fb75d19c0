package io.sluice.storage.table;

import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.storage.segment.Segment;
import io.sluice.storage.segment.SegmentContent;
import io.sluice.storage.segment.SegmentStore;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The segments that the tables in one checkpoint refer to. It holds a reference to each. */
public final class SavedSegments implements AutoCloseable {
  private final SegmentStore store;
  private final String owner;
  private final Map<String, Segment> byName = new LinkedHashMap<>();

  /** Takes over the references to those of a checkpoint that is to be read. */
  public SavedSegments(SegmentStore store, String owner, List<Segment> loaded) {
    this.store = store;
    this.owner = owner;
    loaded.forEach(segment -> byName.put(segment.file().name(), segment));
  }

  public List<Segment> all() {
    return List.copyOf(byName.values());
  }

  @Override
  public void close() {
    byName.values().forEach(Segment::close);
    byName.clear();
  }

  /** A new segment, whose reference is the caller's. */
  Segment create(List<Field> fields, Rows rows) {
    return store.write(
        owner, new SegmentContent(fields, rows, rows.size(), Bytes.wrap(new byte[0]), List.of()));
  }

  void write(Segment segment, StateWriter state) {
    byName.computeIfAbsent(segment.file().name(), unused -> segment.retain());
    state.writeText(segment.file().name());
  }

  Segment read(StateReader state) {
    String name = state.readText();
    Segment segment = byName.get(name);
    if (segment == null) {
      throw new SluiceException(
          ErrorCode.STORAGE_FAILED, "The database lacks the record of the segment " + name);
    }
    return segment;
  }
}
