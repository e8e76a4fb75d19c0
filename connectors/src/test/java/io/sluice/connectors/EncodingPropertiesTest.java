package io.sluice.connectors;

import static io.sluice.connectors.Fixture.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.SinkBinding;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.Field;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a sink writes, a stream with the same columns and format reads back. */
class EncodingPropertiesTest {
  private static final String FLAT =
      "id BIGINT, s STRING, f FLOAT, d DECIMAL(25, 4), ts DATETIME, day DATE, t TIME, b BYTEA, ok"
          + " BOOLEAN, -z STRING";
  private static final String[] PIECES = {
    "a", " ", ",", ";", "|", "\t", "\"", "\n", "'", "=", "-", "+", "@", "1", ".", "é", "🔥", "sep=",
    "null"
  };

  @TempDir private Path directory;

  @Test
  void jsonFiles() throws InterruptedException {
    Fixture fixture = new Fixture(null, directory);
    for (int seed = 0; seed < 40; seed++) {
      RandomEvents events = new RandomEvents(new Random(seed), false);
      List<List<Object>> rows = Stream.generate(events::row).limit(20).toList();
      assertThat(throughFile(fixture, events.columns, rows, "TYPE=file", "DATASOURCE=" + seed))
          .as("seed %d", seed)
          .isEqualTo(rows);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HEADER=true",
        "HEADER=false",
        "DELIMITER=;",
        "DELIMITER=tab",
        "DECIMAL_SEPARATOR=,",
        "ESCAPE_FORMULAS=false"
      })
  void delimitedFiles(String option) throws InterruptedException {
    Fixture fixture = new Fixture(null, directory);
    for (int seed = 0; seed < 8; seed++) {
      Random random = new Random(seed);
      List<List<Object>> rows =
          Stream.generate(() -> flatRow(random)).limit(1 + 10L * seed).toList();
      assertThat(
              throughFile(
                  fixture,
                  Types.parse(FLAT),
                  rows,
                  "TYPE=file",
                  "DATASOURCE=" + seed + ".csv",
                  option))
          .as("seed %d", seed)
          .isEqualTo(rows);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"HEADER=true", "HEADER=false", "DELIMITER=;"})
  void aRowOfNullsIsNoBlankRow(String option) throws InterruptedException {
    Fixture fixture = new Fixture(null, directory);
    for (String declared : List.of("a STRING", "a STRING, b STRING, c STRING")) {
      List<Field> columns = Types.parse(declared);
      List<Object> nulls = Collections.nCopies(columns.size(), null);
      List<List<Object>> rows = List.of(nulls, Collections.nCopies(columns.size(), "x"), nulls);
      String file = "DATASOURCE=" + columns.size() + ".csv";
      assertThat(throughFile(fixture, columns, rows, "TYPE=file", file, option)).isEqualTo(rows);
    }
  }

  @Test
  void aSpreadsheetsBlankRowsAreStillSkipped() {
    Fixture fixture = new Fixture();
    byte[] text = Fixture.bytes(",\n\"\",\"\"\n\"\"\n\n1,2\n");
    assertThat(
            Decoded.ofBytes(
                    fixture.stream("a BIGINT, b BIGINT", "TYPE=memory", "FORMAT=delimited"),
                    Decoded.EVERYTHING,
                    List.of(text))
                .values())
        .containsExactly(List.of(1L, 2L));
  }

  @Test
  void messages() throws Exception {
    Fixture fixture = new Fixture();
    try (TestEndpoint endpoint = new TestEndpoint()) {
      for (int seed = 0; seed < 10; seed++) {
        RandomEvents events = new RandomEvents(new Random(seed), true);
        fixture.createSchema("s", events.schema());
        List<List<Object>> rows = Stream.generate(events::row).limit(4).toList();
        assertThat(
                throughHttp(
                    fixture, endpoint, events.columns, rows, "FORMAT=protobuf", "SCHEMAID=s.M"))
            .as("seed %d", seed)
            .isEqualTo(rows);
      }
      Random random = new Random(0);
      List<List<Object>> flat = Stream.generate(() -> flatRow(random)).limit(20).toList();
      for (String header : List.of("HEADER=true", "HEADER=false")) {
        assertThat(
                throughHttp(fixture, endpoint, Types.parse(FLAT), flat, "FORMAT=delimited", header))
            .isEqualTo(flat);
      }
      List<List<Object>> raw = List.of(List.of(Bytes.wrap(new byte[] {0, -1, 10})));
      assertThat(throughHttp(fixture, endpoint, Types.parse("b BYTEA"), raw, "FORMAT=binary"))
          .isEqualTo(raw);
    }
  }

  @Test
  void aValueThatProtobufCannotHoldCostsOnlyItsRow() throws Exception {
    Fixture fixture = new Fixture();
    fixture.createSchema(
        "s",
        "syntax = \"proto3\"; enum E { OFF = 0; ON = 1; } message M { uint32 n = 1; E e = 2;"
            + " repeated float f = 3; }");
    try (TestEndpoint endpoint = new TestEndpoint();
        SinkWriter writer =
            fixture.writer(
                "n BIGINT, e STRING, f ARRAY(FLOAT)",
                "TYPE=http",
                "DATASOURCE=" + endpoint.url(),
                "FORMAT=protobuf",
                "SCHEMAID=s.M")) {
      assertThat(
              writer.write(
                  List.of(
                      row(-1L, null, null),
                      row(1L, "DIM", null),
                      row(4_294_967_295L, "ON", List.of(0.5)),
                      row(1L, null, List.of(1e300)),
                      row(1L, null, Arrays.asList(1.0, null)))))
          .hasSize(4)
          .allMatch(reason -> reason.matches("The protobuf field M.. cannot hold .*"));
      StreamBinding stream = fixture.memory("", "FORMAT=protobuf", "SCHEMAID=s.M");
      assertThat(Decoded.ofBytes(stream, Decoded.EVERYTHING, endpoint.accepted).cleanRows())
          .containsExactly("4294967295|ON|[0.5]");
    }
  }

  private static List<List<Object>> throughFile(
      Fixture fixture, List<Field> columns, List<List<Object>> rows, String... options)
      throws InterruptedException {
    write(fixture.sink(options), columns, rows);
    try (Recorder recorder = Recorder.open(fixture.stream(columns, options))) {
      assertThat(recorder.awaitNotice(".")).isEqualTo("end");
      recorder.decode().cleanRows();
      return recorder.decode().values();
    }
  }

  private static List<List<Object>> throughHttp(
      Fixture fixture,
      TestEndpoint endpoint,
      List<Field> columns,
      List<List<Object>> rows,
      String... format)
      throws InterruptedException {
    endpoint.accepted.clear();
    write(fixture.sink(with(format, "TYPE=http", "DATASOURCE=" + endpoint.url())), columns, rows);
    return Decoded.ofBytes(
            fixture.stream(columns, with(format, "TYPE=memory")),
            Decoded.EVERYTHING,
            endpoint.accepted)
        .values();
  }

  private static void write(SinkBinding sink, List<Field> columns, List<List<Object>> rows)
      throws InterruptedException {
    try (SinkWriter writer = sink.open(columns)) {
      assertThat(writer.write(rows.stream().map(row -> new Change(row, false)).toList())).isEmpty();
    }
  }

  private static String[] with(String[] options, String... more) {
    return Stream.concat(Stream.of(options), Stream.of(more)).toArray(String[]::new);
  }

  /** Delimited text cannot tell empty text from NULL. */
  private static List<Object> flatRow(Random random) {
    List<Object> row =
        Arrays.asList(
            random.nextLong(),
            text(random),
            List.of(
                    Double.NaN,
                    Double.NEGATIVE_INFINITY,
                    -1.125,
                    Math.scalb(random.nextGaussian(), random.nextInt(-99, 99)))
                .get(random.nextInt(4)),
            BigDecimal.valueOf(random.nextLong(), 4),
            random.nextLong(-62_135_596_800_000L, 253_402_300_800_000L),
            random.nextLong(-700_000, 2_900_000),
            random.nextLong(86_400_000),
            Bytes.wrap(ByteBuffer.allocate(4).putInt(random.nextInt()).array()),
            random.nextBoolean(),
            text(random));
    row.set(1 + random.nextInt(row.size() - 1), null);
    return row;
  }

  private static String text(Random random) {
    return random
        .ints(1 + random.nextInt(4), 0, PIECES.length)
        .mapToObj(i -> PIECES[i])
        .collect(Collectors.joining());
  }
}
