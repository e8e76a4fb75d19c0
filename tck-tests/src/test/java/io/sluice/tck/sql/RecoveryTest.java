package io.sluice.tck.sql;

import static org.assertj.core.api.SoftAssertions.assertSoftly;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run with crashes and restarts gives the rows of a run with none. */
class RecoveryTest {
  /**
   * What the stored directories hold: so many of the statements for this seed. Never change these.
   */
  private static final long STORED_SEED = 1;

  private static final int STEPS = 45;
  private static final int STORED_STATEMENTS = 80;

  @TempDir Path root;

  /**
   * Goes on from the directory that an earlier release wrote, which has checkpoints and a journal
   * after them. Run with {@code -DwriteDataDirectory=DIR} to write that of this release.
   */
  @ParameterizedTest
  @ValueSource(strings = "format-1")
  void everyOperatorGoesOnFromAStoredDirectoryThroughCrashes(String stored) throws Exception {
    Map<String, Object> settings = EveryOperator.settings(root);
    List<String> statements = EveryOperator.events(STORED_SEED, STEPS);
    if (System.getProperty("writeDataDirectory") != null) {
      write(
          Path.of(System.getProperty("writeDataDirectory")),
          statements.subList(0, STORED_STATEMENTS),
          settings);
    }
    Path directory = Files.createDirectory(root.resolve("stored"));
    Files.copy(Path.of("data-directories", stored, "sluice.db"), directory.resolve("sluice.db"));
    List<String> rest = new ArrayList<>(statements.subList(STORED_STATEMENTS, statements.size()));
    Stream.of("s", "e", "loose")
        .forEach(stream -> rest.add(0, "ALTER STREAM " + stream + " SET (LATE_POLICY='drop')"));

    try (Database database = new Database(runWithCrashes(directory, rest, settings), settings)) {
      ReleaseRows.assertGivenBy(
          database, ReleaseRows.read(Path.of("data-directories", stored, "rows-strict.txt")));
    }
  }

  @Test
  void everyOperatorTakesLateEventsAlikeThroughCrashes() throws Exception {
    Map<String, Object> settings = EveryOperator.settings(root);
    List<String> statements = EveryOperator.events(Fuzzing.random(2).nextLong(), STEPS / 2);
    Map<String, List<String>> expected = EveryOperator.undisturbed(statements, settings);
    Path directory = root.resolve("data");
    try (Database database = new Database(directory, settings)) {
      EveryOperator.define(database);
    }

    try (Database database =
        new Database(runWithCrashes(directory, statements, settings), settings)) {
      Map<String, List<String>> actual = EveryOperator.results(database);
      assertSoftly(
          softly ->
              expected.forEach(
                  (sql, rows) -> softly.assertThat(actual.get(sql)).as(sql).isEqualTo(rows)));
    }
  }

  /** Gives the directory that the last crash or stop has left. */
  private Path runWithCrashes(Path first, List<String> statements, Map<String, Object> settings)
      throws Exception {
    Path directory = first;
    settings.put("checkpointInterval", "200ms");
    Random random = Fuzzing.random(7);
    for (int next = 0; next < statements.size(); ) {
      int stop = Math.min(statements.size(), next + 15 + random.nextInt(20));
      try (Database database = new Database(directory, settings)) {
        database.run(statements.subList(next, stop).toArray(String[]::new));
        directory =
            random.nextInt(3) == 0
                ? directory
                : StoreFile.crashImage(directory, root.resolve("crash-" + stop));
      }
      next = stop;
    }
    return directory;
  }

  /**
   * Without the first checkpoints, from which a release could rebuild state that it cannot read.
   */
  private void write(Path target, List<String> statements, Map<String, Object> settings)
      throws Exception {
    Path directory = root.resolve("written");
    int half = statements.size() * 3 / 4;
    try (Database database = new Database(directory, settings)) {
      EveryOperator.define(database);
      database.run(statements.subList(0, half).toArray(String[]::new));
      EveryOperator.results(database);
    }
    try (Database database = new Database(directory, settings)) {
      database.run(statements.subList(half, statements.size()).toArray(String[]::new));
      StoreFile.run(directory, "DELETE FROM checkpoint WHERE generation = 0");
      StoreFile.crashImage(directory, target);
    }
  }
}
