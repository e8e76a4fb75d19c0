package io.sluice.storage.segment;

import io.sluice.core.scan.ColumnStatistics;
import io.sluice.core.spi.DataType;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.Encoding;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one column of a segment. It says what Parquet's footer and page headers do, under a
 * checksum, which those lack.
 */
record ChunkIndex(
    ValueForm form,
    Encoding encoding,
    @Nullable FileBlock dictionary,
    int entries,
    List<Page> pages) {
  /** The prefix of its block says which rows are NULL. */
  record Page(FileBlock block, int nulls, Optional<ColumnStatistics> statistics) {}

  static ChunkIndex read(DataType type, StateReader state) {
    ValueForm form = ValueForm.read(type, state);
    Encoding encoding = Encoding.valueOf(state.readText());
    FileBlock dictionary = encoding == Encoding.RLE_DICTIONARY ? FileBlock.read(state) : null;
    int entries = state.readInt();
    List<Page> pages = new ArrayList<>();
    for (int left = state.readInt(); left > 0; left--) {
      pages.add(new Page(FileBlock.read(state), state.readInt(), readStatistics(state)));
    }
    return new ChunkIndex(form, encoding, dictionary, entries, pages);
  }

  static Optional<ColumnStatistics> readStatistics(StateReader state) {
    return state.readBoolean()
        ? Optional.of(new ColumnStatistics(state.readLong(), state.readValue(), state.readValue()))
        : Optional.empty();
  }

  static void write(Optional<ColumnStatistics> statistics, StateWriter state) {
    state.writeBoolean(statistics.isPresent());
    statistics.ifPresent(
        known -> {
          state.writeLong(known.nulls());
          state.writeValue(known.min());
          state.writeValue(known.max());
        });
  }

  void write(StateWriter state) {
    form.write(state);
    state.writeText(encoding.name());
    if (dictionary != null) {
      dictionary.write(state);
    }
    state.writeInt(entries);
    state.writeInt(pages.size());
    for (Page page : pages) {
      page.block.write(state);
      state.writeInt(page.nulls);
      write(page.statistics, state);
    }
  }

  /** To be read as another type that its form fits. */
  ChunkIndex as(DataType type) {
    return new ChunkIndex(
        new ValueForm(type, form.physical(), form.scale(), false),
        encoding,
        dictionary,
        entries,
        pages);
  }

  Optional<ColumnStatistics> statistics() {
    Optional<ColumnStatistics> all = Optional.of(ColumnStatistics.NO_ROWS);
    for (Page page : pages) {
      all = all.flatMap(before -> page.statistics.flatMap(before::plus));
    }
    return all;
  }
}
