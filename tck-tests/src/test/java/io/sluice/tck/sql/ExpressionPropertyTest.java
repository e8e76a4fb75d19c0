package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.RecordAppender;
import io.sluice.jdbc.SluiceConnection;
import io.sluice.tck.Results;
import io.sluice.tck.sql.Expressions.Event;
import io.sluice.tck.sql.Expressions.Expression;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Compiled expressions give what a naive evaluation gives; a row error costs only its row. */
@ResourceLock(Fuzzing.PROCESSOR)
class ExpressionPropertyTest {
  private static final int QUERIES = Fuzzing.rounds(25);
  private static final String TYPED = "id BIGINT, a BIGINT, b BIGINT, f FLOAT, t STRING, p BOOLEAN";

  enum Input {
    TYPED_SMALL_BATCHES,
    TYPED_FULL_BATCHES_WITHOUT_NULLS,
    SCHEMALESS
  }

  private record Query(
      String sql, Expression<?> value, Expression<Boolean> filter, ResultSet result) {}

  @ParameterizedTest
  @EnumSource
  void randomExpressionsMatchANaiveEvaluation(Input input) throws SQLException {
    check(input, QUERIES, false);
  }

  @ParameterizedTest
  @EnumSource(names = {"TYPED_SMALL_BATCHES", "SCHEMALESS"})
  void soDoLargeOnes(Input input) throws SQLException {
    check(input, Fuzzing.rounds(8), true);
  }

  private static void check(Input input, int count, boolean large) throws SQLException {
    Random random = Fuzzing.random(input.name().hashCode());
    Expressions expressions = new Expressions(random);
    boolean full = input == Input.TYPED_FULL_BATCHES_WITHOUT_NULLS;
    List<Event> events =
        LongStream.range(0, full ? 9000 : 150)
            .mapToObj(id -> expressions.event(id, !full))
            .toList();
    List<String> faults = new ArrayList<>();
    try (Database database = new Database()) {
      database.run(
          "CREATE STREAM s (%s) WITH (TYPE='memory')"
              .formatted(input == Input.SCHEMALESS ? "" : TYPED));
      List<Query> queries = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        Expression<?> value = large ? expressions.large(i) : expressions.any(random.nextInt(1, 4));
        Expression<Boolean> filter =
            random.nextBoolean()
                ? expressions.condition(random.nextInt(3))
                : new Expression<>("TRUE", event -> true);
        String sql = "SELECT STREAM id, %s FROM s WHERE %s".formatted(value.sql(), filter.sql());
        try {
          queries.add(new Query(sql, value, filter, database.query(sql)));
        } catch (SQLException e) {
          faults.add(sql + "\n  " + e.getMessage());
        }
      }
      if (full) {
        append(database, events);
      } else {
        insert(database, events, random);
      }
      database.run("ADVANCE STREAM s TO END");
      for (Query query : queries) {
        firstDifference(query, events).ifPresent(fault -> faults.add(fault + "\n  " + query.sql()));
      }
    }
    assertThat(String.join("\n", faults)).isEmpty();
  }

  private static Optional<String> firstDifference(Query query, List<Event> events)
      throws SQLException {
    Map<Long, Object> actual = new HashMap<>();
    while (query.result().next()) {
      Object value = query.result().getObject(2);
      // MOD has the type of its divisor, which may be INTEGER.
      actual.put(
          query.result().getLong(1),
          value instanceof Integer narrow ? Long.valueOf(narrow) : value);
    }
    boolean anyRowFails = false;
    for (Event event : events) {
      Object expected = "no row";
      try {
        if (Objects.equals(query.filter().of(event), true)) {
          expected = query.value().of(event);
        }
      } catch (ArithmeticException rowError) {
        anyRowFails = true;
      }
      Object value = actual.getOrDefault(event.id(), "no row");
      if (!Objects.equals(expected, value)) {
        return Optional.of("%s gave <%s>, not <%s>".formatted(event, value, expected));
      }
    }
    List<String> warnings = Results.warnings(query.result());
    return warnings.isEmpty() != anyRowFails && warnings.stream().allMatch(Messages::isClean)
        ? Optional.empty()
        : Optional.of("warned " + warnings.stream().limit(3).toList());
  }

  private static void append(Database database, List<Event> events) throws SQLException {
    try (RecordAppender<Event> appender =
        database.connection().unwrap(SluiceConnection.class).appender("s", Event.class)) {
      for (Event event : events) {
        appender.append(event);
      }
    }
  }

  private static void insert(Database database, List<Event> events, Random random)
      throws SQLException {
    try (PreparedStatement insert =
        database
            .connection()
            .prepareStatement("INSERT INTO s (id, a, b, f, t, p) VALUES (?, ?, ?, ?, ?, ?)")) {
      for (Event event : events) {
        Object[] values = {event.id(), event.a(), event.b(), event.f(), event.t(), event.p()};
        for (int i = 0; i < values.length; i++) {
          insert.setObject(i + 1, values[i]);
        }
        insert.addBatch();
        if (random.nextInt(8) == 0) {
          insert.executeBatch();
        }
      }
      insert.executeBatch();
    }
  }
}
