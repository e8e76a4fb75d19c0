package io.sluice.benchmarks.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.jdbc.Appender;
import io.sluice.jdbc.SluiceConnection;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** DuckDB reads the segments of a closed engine, and finds the values that were inserted. */
class ParquetHistoryTest {
  /** A stream of one column. No name is the beginning of another. */
  enum Sample {
    FLAGS("BOOLEAN", SplittableRandom::nextBoolean),
    TINY_WHOLES("TINYINT", random -> (byte) random.nextInt()),
    SMALL_WHOLES("SMALLINT", random -> (short) random.nextInt()),
    PLAIN_WHOLES("INTEGER", SplittableRandom::nextInt),
    BIG_WHOLES("BIGINT", SplittableRandom::nextLong),
    SHORT_FLOATS("DOUBLE", random -> random.nextInt(-5_000, 5_000) / 100.0),
    LONG_FLOATS("DOUBLE", random -> random.nextDouble(-1e9, 1e9)),
    ODD_FLOATS(
        "DOUBLE",
        random ->
            List.of(Double.NaN, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, 1.5)
                .get(random.nextInt(4))),
    SHORT_DECIMALS("DECIMAL(10, 3)", random -> BigDecimal.valueOf(random.nextInt(), 3)),
    LONG_DECIMALS(
        "DECIMAL(38, 6)",
        random ->
            BigDecimal.valueOf(random.nextLong(), 3)
                .multiply(BigDecimal.valueOf(random.nextLong(1L << 60), 3))),
    FEW_TEXTS("VARCHAR", random -> List.of("", "ok", "Zürich", "水 💧").get(random.nextInt(4))),
    MANY_TEXTS("VARCHAR", random -> "é" + random.nextLong()),
    BLOBS("BYTEA", random -> new byte[] {(byte) random.nextInt(), 0, (byte) random.nextInt()}),
    INSTANTS(
        "TIMESTAMP",
        random ->
            LocalDateTime.of(1970, 1, 1, 0, 0)
                .plusNanos(random.nextLong(-1L << 41, 1L << 41) * 1_000_000)),
    DAYS("DATE", random -> LocalDate.ofEpochDay(random.nextInt(-30_000, 30_000))),
    TIMES("TIME", random -> LocalTime.ofNanoOfDay(random.nextInt(86_400_000) * 1_000_000L));

    private final String type;

    @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
    private final Function<SplittableRandom, Object> values;

    Sample(String type, Function<SplittableRandom, Object> values) {
      this.type = type;
      this.values = values;
    }
  }

  private static final int FIRST_NULLS = 10;

  /** More than a page. */
  private static final int ROWS = 9_000;

  @TempDir static Path data;

  /** In two runs of the engine, so that a segment may have nothing but NULLs. */
  @BeforeAll
  static void storeAll() throws SQLException {
    store(0, FIRST_NULLS);
    store(FIRST_NULLS, ROWS);
  }

  private static void store(int from, int to) throws SQLException {
    try (Connection sluice = DriverManager.getConnection("jdbc:sluice:file:" + data);
        Statement statement = sluice.createStatement()) {
      for (Sample sample : Sample.values()) {
        statement.execute(
            "CREATE STREAM IF NOT EXISTS %s (id BIGINT, v %s) WITH (TYPE='memory', RETAIN='1d')"
                .formatted(sample, sample.type));
        List<@Nullable Object> values = valuesOf(sample);
        try (Appender appender = sluice.unwrap(SluiceConnection.class).appender(sample.name())) {
          for (int id = from; id < to; id++) {
            appender.append(id).append(values.get(id)).endRow();
          }
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void duckDbReadsTheSameValues(Sample sample) throws IOException, SQLException {
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement();
        ResultSet rows =
            statement.executeQuery(
                "SELECT id, CAST(v AS %s) FROM read_parquet('%s/*.parquet', union_by_name=true) ORDER BY id"
                    .formatted(sample.type, folderOf(sample)))) {
      List<@Nullable Object> values = valuesOf(sample);
      for (int id = 0; id < values.size(); id++) {
        assertThat(rows.next()).as("has row %d", id).isTrue();
        assertThat(rows.getInt(1)).isEqualTo(id);
        Object value = values.get(id);
        assertThat(
                value == null
                    ? rows.getObject(2)
                    : value instanceof byte[]
                        ? rows.getBytes(2)
                        : rows.getObject(2, value.getClass()))
            .as("row %d", id)
            .isEqualTo(value);
      }
      assertThat(rows.next()).isFalse();
    }
  }

  private static List<@Nullable Object> valuesOf(Sample sample) {
    SplittableRandom random = new SplittableRandom(1);
    List<@Nullable Object> values = new ArrayList<>();
    for (int id = 0; id < ROWS; id++) {
      values.add(id < FIRST_NULLS || random.nextInt(10) == 0 ? null : sample.values.apply(random));
    }
    return values;
  }

  private static Path folderOf(Sample sample) throws IOException {
    try (Stream<Path> folders = Files.list(data.resolve("segments"))) {
      return folders
          .filter(
              folder ->
                  folder
                      .getFileName()
                      .toString()
                      .regionMatches(true, 0, sample.name(), 0, sample.name().length()))
          .findFirst()
          .orElseThrow();
    }
  }
}
