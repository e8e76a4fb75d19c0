package io.sluice.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.spi.Bytes;
import io.sluice.storage.sqlite.DataDirectory;
import io.sluice.storage.sqlite.Migration;
import io.sluice.storage.sqlite.SqliteConnection;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Both kinds of storage keep the same contract. */
class StorageTest {
  private record Note(
      @Override long number, @Override long endEvent, @Override long time, String text)
      implements LogRecord {
    @Override
    public boolean isProvisional() {
      return false;
    }

    @Override
    public long bytes() {
      return text.length();
    }
  }

  private static final class NoteCodec implements RecordCodec<Note> {
    @Override
    public byte[] encode(Note note) {
      return note.text.getBytes(UTF_8);
    }

    @Override
    public Note decode(long number, long endEvent, long time, byte[] data) {
      return new Note(number, endEvent, time, new String(data, UTF_8));
    }
  }

  private static final class NoMigration implements Migration {
    @Override
    public void setAside(SqliteConnection sql) {
      throw new AssertionError("The directory is new");
    }

    @Override
    public void fill(SqliteConnection sql, Storage storage) {
      setAside(sql);
    }
  }

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aLogIsAListThatIsTrimmedAtItsStart(boolean durable) {
    Random random = new Random(1);
    try (Storage storage = open(durable)) {
      Log<Note> log = storage.log("a", new NoteCodec());
      Log<Note> other = storage.log("b", new NoteCodec());
      assertThat(log.head()).isEmpty();
      List<Note> expected = new ArrayList<>();
      long number = 0;
      for (int step = 1; step <= 150; step++) {
        number += 1 + random.nextInt(3);
        Note note = new Note(number, 2L * step, step / 3, "x".repeat(random.nextInt(9000)));
        Bytes head = Bytes.wrap(new byte[] {(byte) step});
        log.append(List.of(note), head, Optional.empty());
        other.append(List.of(new Note(number, 0, 0, "")), head, Optional.empty());
        expected.add(note);
        long some = random.nextLong(number);
        if (step % 40 == 0) {
          log.trim(some);
          expected.removeIf(each -> each.number <= some);
          assertThat(log.trimmed()).isGreaterThanOrEqualTo(some);
        }
        List<Note> following = expected.stream().filter(each -> each.number > some).toList();
        assertThat(following).startsWith(log.after(some).toArray(Note[]::new));
        assertThat(log.floor(some))
            .isEqualTo(
                expected.stream().mapToLong(Note::number).filter(n -> n <= some).max().orElse(0));
        assertThat(log.first(some, some / 5))
            .isEqualTo(
                expected.stream()
                    .filter(each -> each.endEvent > some && each.time >= some / 5)
                    .mapToLong(Note::number)
                    .findFirst());
        assertThat(log.head()).contains(head);
      }
      storage.deleteLog("b");
      log.trim(number);
      assertThat(storage.logNames()).containsExactly("a");
      assertThat(storage.lastNumber()).isEqualTo(number);
    }
  }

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
    return durable ? DataDirectory.open(directory, new NoMigration()) : new MemoryStorage();
  }
}
