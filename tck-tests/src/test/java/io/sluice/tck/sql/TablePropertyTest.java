package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tables and transactions are those of H2, to the writer, to another reader and after a restart.
 */
class TablePropertyTest {
  private static final int SESSIONS = 2;
  private static final int STEPS = 90;

  @TempDir Path root;

  @Test
  void randomStatementsAgreeWithH2() throws SQLException {
    for (int seed = 0; seed < Fuzzing.rounds(1); seed++) {
      Random random = Fuzzing.random(seed);
      String url = "jdbc:h2:mem:" + UUID.randomUUID();
      Path directory = root.resolve("data" + seed);
      try (Connection h2Reader = DriverManager.getConnection(url)) {
        for (int session = 0; session < SESSIONS; session++) {
          // Closing rolls back what is open.
          try (Database reader = new Database(directory, Map.of());
              Database writer = new Database(directory, Map.of());
              Connection h2 = DriverManager.getConnection(url)) {
            Twins twins = new Twins(writer.connection(), h2, new StringBuilder("seed " + seed));
            if (session == 0) {
              for (String definition : RandomWrites.DEFINITIONS) {
                twins.write(new RandomWrites.Write(definition, List.of(List.of())));
              }
            }
            twins.compare();
            for (int step = 0; step < STEPS; step++) {
              twins.step(random);
              twins.compare();
              new Twins(reader.connection(), h2Reader, twins.history).compare();
            }
          }
        }
        try (Database reader = new Database(directory, Map.of())) {
          new Twins(reader.connection(), h2Reader, new StringBuilder("seed " + seed)).compare();
        }
      }
    }
  }

  private record Twins(Connection sluice, Connection h2, StringBuilder history) {
    void step(Random random) throws SQLException {
      int choice = random.nextInt(40);
      if (choice < (h2.getAutoCommit() ? 6 : 2)) {
        boolean on = !h2.getAutoCommit();
        note("auto-commit " + on);
        sluice.setAutoCommit(on);
        h2.setAutoCommit(on);
      } else if (choice < 7 && !h2.getAutoCommit()) {
        note("commit");
        sluice.commit();
        h2.commit();
      } else if (choice < 10 && !h2.getAutoCommit()) {
        note("rollback");
        sluice.rollback();
        h2.rollback();
      } else if (choice == 10) {
        // H2's TRUNCATE commits.
        String table = RandomWrites.TABLES.get(random.nextInt(RandomWrites.TABLES.size()));
        note("truncate " + table);
        try (Statement ours = sluice.createStatement();
            Statement theirs = h2.createStatement()) {
          ours.execute("TRUNCATE " + table);
          theirs.execute("DELETE FROM " + table);
        }
      } else {
        write(new RandomWrites(random).next());
      }
    }

    void write(RandomWrites.Write write) throws SQLException {
      note(write);
      // In H2 the first statements of a batch stay when a later one fails.
      boolean autoCommit = h2.getAutoCommit();
      h2.setAutoCommit(false);
      Savepoint before = h2.setSavepoint();
      Optional<List<Integer>> expected = counts(h2, write);
      if (expected.isEmpty()) {
        h2.rollback(before);
      }
      h2.setAutoCommit(autoCommit);

      assertThat(counts(sluice, write)).as("%s", history).isEqualTo(expected);
    }

    void compare() throws SQLException {
      for (String table : RandomWrites.TABLES) {
        assertThat(rows(sluice, table))
            .as("%s after%n%s", table, history)
            .containsExactlyInAnyOrderElementsOf(rows(h2, table));
      }
    }

    /** The latest comes first. */
    private void note(Object step) {
      history.insert(0, step + "\n");
    }

    /** None if the statement is refused for its data. */
    private Optional<List<Integer>> counts(Connection connection, RandomWrites.Write write)
        throws SQLException {
      try (PreparedStatement statement = connection.prepareStatement(write.sql())) {
        for (List<Object> parameters : write.batch()) {
          for (int index = 0; index < parameters.size(); index++) {
            statement.setObject(index + 1, parameters.get(index));
          }
          if (write.batch().size() == 1) {
            return Optional.of(List.of(statement.executeUpdate()));
          }
          statement.addBatch();
        }
        return Optional.of(Arrays.stream(statement.executeBatch()).boxed().toList());
      } catch (SQLException e) {
        note(e.getMessage().lines().findFirst().orElse(""));
        assertThat(e.getSQLState()).as("%s", history).matches("2[123]...");
        return Optional.empty();
      }
    }

    private static List<String> rows(Connection connection, String table) throws SQLException {
      try (Statement statement = connection.createStatement()) {
        return Results.rest(statement.executeQuery("SELECT * FROM " + table));
      }
    }
  }
}
