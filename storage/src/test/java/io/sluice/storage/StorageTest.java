package io.sluice.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.storage.segment.Segment;
import io.sluice.storage.segment.SegmentContent;
import io.sluice.storage.sqlite.DataDirectory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both kinds of storage keep the same contract. */
class StorageTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void rowsAreReplacedByKeyAndTheLastKeyOutlivesItsRow(boolean durable) {
    try (Storage storage = open(durable)) {
      KeyedRows rows = storage.rows("things", List.of("name", "size"));
      rows.change(List.of(), Map.of(1L, List.of("a", 1L), 7L, List.of("b", 2L)));
      rows.change(List.of(7L), Map.of(1L, List.of("12", 1L << 40)));
      assertThat(rows.all()).isEqualTo(Map.of(1L, List.of("12", 1L << 40)));
      assertThat(rows.lastKey()).isEqualTo(7);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyTheCheckpointsThatAreAskedForStay(boolean durable) {
    try (Storage storage = open(durable)) {
      CheckpointStore store = storage.checkpoints();
      for (long generation = 0; generation < 4; generation++) {
        List<byte[]> parts = List.of(new byte[] {(byte) generation}, new byte[0]);
        store.save(1, generation, parts, List.of(), Set.of(0L, 2L));
        store.save(2, generation, parts, List.of(), Set.of());
      }
      assertThat(store.generations(1)).containsExactly(3L, 2L, 0L);
      assertThat(store.load(1, 2).orElseThrow()).containsExactly(new byte[] {2}, new byte[0]);
      assertThat(store.load(1, 1)).isEmpty();
      store.retain(Set.of(2L));
      assertThat(store.generations(1)).isEmpty();
      assertThat(store.generations(2)).containsExactly(3L);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSegmentStaysForAsLongAsACheckpointOrAReaderHasIt(boolean durable) {
    List<Field> fields = List.of(new Field("v", DataType.BIGINT));
    SegmentContent content =
        new SegmentContent(
            fields, Rows.of(fields, List.of(List.of(7L))), 8, Bytes.wrap(new byte[0]), List.of());
    try (Storage storage = open(durable)) {
      CheckpointStore store = storage.checkpoints();
      try (Segment segment = storage.segments().write("v", content)) {
        store.save(1, 0, List.of(new byte[1]), List.of(segment), Set.of());
        store.save(1, 1, List.of(new byte[1]), List.of(segment), Set.of());
      }
      Segment read = store.segments(1, 1).get(0);
      store.retain(Set.of());
      assertThat(read.readLongs(0, 0, 1)).containsExactly(7);
      read.close();
      assertThatThrownBy(() -> read.readLongs(0, 0, 1)).hasMessageContaining("cannot be read");
    }
  }

  @Test
  void writesThatAreMadeOneFailAsOne() {
    try (Storage storage = open(true)) {
      Runnable writes =
          () -> {
            storage.checkpoints().save(1, 0, List.of(new byte[1]), List.of(), Set.of());
            throw new IllegalStateException("halfway");
          };
      assertThatThrownBy(() -> storage.atomically(writes)).hasMessage("halfway");
      assertThat(storage.checkpoints().generations(1)).isEmpty();
    }
  }

  private Storage open(boolean durable) {
    return durable
        ? DataDirectory.open(directory, (sql, storage) -> fail("The directory is new"))
        : new MemoryStorage();
  }
}
