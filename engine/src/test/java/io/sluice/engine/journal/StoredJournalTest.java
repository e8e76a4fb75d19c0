package io.sluice.engine.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.time.WallClock;
import io.sluice.engine.settings.Settings;
import io.sluice.storage.Storage;
import io.sluice.storage.disk.DirectoryDisk;
import io.sluice.storage.segment.SegmentStore;
import io.sluice.storage.sqlite.DataDirectory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Journals on a real directory, against a list of what was acknowledged. */
class StoredJournalTest {
  private static final long SEED = Long.getLong("fuzz.seed", 0);
  private static final int CRASH_POINTS = Integer.getInteger("crash.points", 40);

  @TempDir Path root;

  /** One journal, and the entries that it must have. */
  private static final class Model {
    final String name;
    final Retention retention;
    final RandomArrivals arrivals;
    final NavigableMap<Long, String> acknowledged = new TreeMap<>();
    final NavigableMap<Long, Long> endEvents = new TreeMap<>();
    final Set<Long> provisional = new HashSet<>();

    Model(String name, Retention retention, Random random) {
      this.name = name;
      this.retention = retention;
      this.arrivals = new RandomArrivals(random);
    }

    void append(Journal journal, int size) {
      Arrival arrival = arrivals.next(size);
      Entry entry = journal.append(arrival, 40L * size, Map.of(), null);
      acknowledged.put(entry.number(), RandomArrivals.show(entry));
      endEvents.put(entry.number(), entry.endEvent());
      if (entry.isProvisional()) {
        provisional.add(entry.number());
      }
    }

    /** The append that was under way may be there too. */
    void check(Journal journal, int unacknowledged) {
      long trimmed;
      try (Hold hold = journal.holdAll()) {
        trimmed = hold.position().after();
      }
      long last = acknowledged.isEmpty() ? 0 : acknowledged.lastKey();
      if (trimmed > 0) {
        assertThat(endEvents.get(last) - endEvents.floorEntry(trimmed).getValue())
            .isGreaterThanOrEqualTo(Math.min(retention.events(), endEvents.get(last)));
      }
      Map<Long, String> expected = new TreeMap<>(acknowledged.tailMap(trimmed, false));
      List<Entry> found = journal.entriesAfter(trimmed).toList();
      assertThat(found.stream().filter(entry -> entry.number() > last).count())
          .isLessThanOrEqualTo(unacknowledged);
      for (Entry entry : found) {
        if (entry.number() <= last) {
          assertThat(RandomArrivals.show(entry)).isEqualTo(expected.remove(entry.number()));
        }
      }
      assertThat(expected.keySet()).doesNotContain(last).allMatch(provisional::contains);
    }
  }

  @Test
  void everyEntryComesBackThroughFlushesMergesAndRestarts() throws IOException {
    for (int round = 0; round < 5; round++) {
      Random random = new Random(SEED + round * 7919L);
      Model model = new Model("1", Retention.ALL, random);
      for (int life = 0; life < 7; life++) {
        try (Storage storage = open(root.resolve("" + round))) {
          Journal journal = journal(storage, model);
          for (int step = 0; step < 60; step++) {
            model.append(journal, life == 6 && step == 30 ? 9000 : random.nextInt(4));
          }
        }
      }
      try (Storage storage = open(root.resolve("" + round))) {
        model.check(journal(storage, model), 0);
      }
      assertThat(segments(root.resolve("" + round))).hasSizeLessThan(7 + 3);
    }
  }

  @Test
  void aCrashOrAFullDiskAtAnyWriteLosesNothingThatWasAcknowledged() {
    Random random = new Random(SEED);
    int crashes = 0;
    for (int round = 0; crashes < CRASH_POINTS; round++) {
      Path directory = root.resolve("live-" + round);
      List<Model> models =
          List.of(
              new Model("1", new Retention(2500, Long.MAX_VALUE), random),
              new Model("2", new Retention(random.nextInt(1, 200), Long.MAX_VALUE), random));
      FaultyDisk disk = new FaultyDisk(new DirectoryDisk(directory));
      AtomicInteger images = new AtomicInteger();
      try (Storage storage =
          DataDirectory.open(directory, disk, Runnable::run, (sql, to) -> fail())) {
        Journals journals = new Journals(storage, Settings.DEFAULTS, WallClock.SYSTEM);
        List<Journal> open = models.stream().map(model -> journal(journals, model)).toList();
        disk.isFull = () -> random.nextInt(30) == 0;
        for (int step = 0; step < 120 && crashes + images.get() < CRASH_POINTS; step++) {
          boolean compacts = step % 6 == 5;
          disk.onChange =
              () -> {
                if (random.nextInt(compacts ? 4 : 30) == 0) {
                  checkImage(directory, models, compacts ? 0 : 1);
                  images.incrementAndGet();
                }
              };
          try {
            if (compacts) {
              journals.trim();
            } else {
              int which = random.nextInt(4) / 3;
              models
                  .get(which)
                  .append(
                      open.get(which), random.nextInt(3) * random.nextInt(which == 0 ? 900 : 9));
            }
          } catch (SluiceException full) {
            assertThat(full).hasMessageContaining("No space left");
          }
        }
        disk.onChange = () -> {};
        storage.backUp(root.resolve("backup-" + round));
      }
      check(root.resolve("backup-" + round), models, 0);
      check(directory, models, 0);
      crashes += images.get();
    }
  }

  @Test
  void retentionGivesTheSpaceBackAndAQuietStreamGathersNoCtis() throws IOException {
    Model model = new Model("1", new Retention(5, Long.MAX_VALUE), new Random(SEED));
    try (Storage storage = open(root)) {
      Journals journals = new Journals(storage, Settings.DEFAULTS, WallClock.SYSTEM);
      Journal journal = journal(journals, model);
      model.append(journal, 3000);
      journals.trim();
      try (Slice reader = journal.slice()) {
        model.append(journal, 5);
        for (int cti = 0; cti < 10; cti++) {
          var unused = journal.append(Arrival.ofCti(0, cti, false), 0, Map.of(), null);
        }
        journals.trim();
        assertThat(reader.segments().get(0).segment().after(0)).hasSize(1);
      }
      assertThat(segments(root)).isEmpty();
    }
    try (Storage storage = open(root)) {
      assertThat(journal(storage, model).entriesAfter(1).map(entry -> entry.arrival().size()))
          .containsExactly(5, 0);
    }
  }

  @Test
  void writersWhoWaitShareACommit() throws Exception {
    FaultyDisk disk = new FaultyDisk(new DirectoryDisk(root));
    try (Storage storage = DataDirectory.open(root, disk, Runnable::run, (sql, to) -> fail())) {
      Journals journals = new Journals(storage, Settings.DEFAULTS, WallClock.SYSTEM);
      List<Thread> writers = new ArrayList<>();
      for (int stream = 0; stream < 8; stream++) {
        Model model = new Model("" + stream, Retention.ALL, new Random(stream));
        Journal journal = journal(journals, model);
        writers.add(new Thread(() -> model.append(journal, 1)));
      }
      AtomicInteger halves = new AtomicInteger();
      disk.onChange =
          () -> {
            if (halves.getAndIncrement() == 0) {
              List<Thread> others = writers.subList(1, writers.size());
              others.forEach(Thread::start);
              Awaitility.await()
                  .until(() -> others.stream().allMatch(other -> isIn(other, "WriteAheadLog")));
            }
          };
      writers.get(0).start();
      for (Thread writer : writers) {
        writer.join();
      }
      assertThat(halves).hasValue(2 * 2);
      assertThat(storage.lastNumber()).isEqualTo(8);
    }
  }

  @Test
  void damageBeforeTheLastCommitIsRefused() throws IOException {
    Model model = new Model("1", Retention.ALL, new Random(SEED));
    try (Storage storage = open(root.resolve("live"))) {
      Journal journal = journal(storage, model);
      model.append(journal, 1);
      model.append(journal, 1);
      storage.backUp(root.resolve("copy"));
    }
    Path wal = MoreFiles.listFiles(root.resolve("copy/wal")).get(0);
    byte[] bytes = Files.readAllBytes(wal);
    bytes[bytes.length / 2]++;
    Files.write(wal, bytes);
    assertThatThrownBy(() -> open(root.resolve("copy")))
        .hasMessageContainingAll(".wal is damaged", "backup");
  }

  @Test
  void aMissingLastFileOfTheWriteAheadLogIsRefused() throws IOException {
    Model quiet = new Model("1", Retention.ALL, new Random(SEED));
    Model busy = new Model("2", Retention.ALL, new Random(SEED));
    try (Storage storage = open(root.resolve("live"))) {
      Journals journals = new Journals(storage, Settings.DEFAULTS, WallClock.SYSTEM);
      quiet.append(journal(journals, quiet), 1);
      busy.append(journal(journals, busy), 3000);
      journals.trim();
      storage.backUp(root.resolve("copy"));
    }
    List<Path> files = MoreFiles.listFiles(root.resolve("copy/wal"));
    assertThat(files).hasSize(2);
    Files.delete(Collections.max(files));
    assertThatThrownBy(() -> open(root.resolve("copy"))).hasMessageContaining("2.wal is missing");
  }

  @Test
  void faultsCountAsMemory() {
    Arrival clean = new RandomArrivals(new Random(SEED)).next(1);
    FieldFault fault = new FieldFault(0, List.of(0), "x".repeat(1000));
    Arrival faulty =
        new Arrival(
            0, clean.columns(), clean.batch(), List.of(fault), clean.late(), 0, false, null);
    assertThat(Entry.of(1, 1, faulty).bytes()).isGreaterThan(Entry.of(1, 1, clean).bytes() + 1000);
  }

  private static boolean isIn(Thread thread, String type) {
    StackTraceElement[] stack = thread.getStackTrace();
    return thread.getState() == Thread.State.BLOCKED && stack[0].getClassName().endsWith(type);
  }

  private void checkImage(Path directory, List<Model> models, int unacknowledged) {
    Path image = root.resolve("image");
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.filter(each -> !each.toString().matches(".*(lock|shm)")).toList()) {
        Files.copy(file, image.resolve(directory.relativize(file)));
      }
      check(image, models, unacknowledged);
      MoreFiles.deleteRecursively(image, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException | RuntimeException e) {
      // Storage would take it for a failed write.
      throw new AssertionError(e);
    }
  }

  private static void check(Path directory, List<Model> models, int unacknowledged) {
    try (Storage storage = open(directory)) {
      models.forEach(model -> model.check(journal(storage, model), unacknowledged));
    }
  }

  private static Storage open(Path directory) {
    return DataDirectory.open(directory, (sql, storage) -> fail());
  }

  private static Journal journal(Storage storage, Model model) {
    return journal(new Journals(storage, Settings.DEFAULTS, WallClock.SYSTEM), model);
  }

  private static Journal journal(Journals journals, Model model) {
    Journal journal = journals.open(model.name, "s", model.retention, true);
    journal.store(null);
    return journal;
  }

  private static List<String> segments(Path directory) throws IOException {
    return SegmentStore.files(new DirectoryDisk(directory));
  }
}
