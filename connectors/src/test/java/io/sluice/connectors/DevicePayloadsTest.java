package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.format.decode.FieldFault;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Messages as devices send them. */
class DevicePayloadsTest {
  private static final String CSV = "FORMAT=delimited";

  private final Fixture fixture = new Fixture("tcp://127.0.0.1:1883", null);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          FLOAT         | 21.5                 | 21.5
          FLOAT         | +.5                  | 0.5
          FLOAT         | nan                  | NaN
          FLOAT         | null                 | null
          BIGINT        | "007"                | 7
          BOOLEAN       | ON                   | true
          STRING        | 1.50                 | 1.50
          STRING        | Door open, "again"   | Door open, "again"
          STRING        | [INFO] up            | [INFO] up
          STRING        | "a\\u00e9"           | aé
          DATETIME      | 1700000000           | 1700000000000
          DATETIME      | 1970-01-01 24:00     | 86400000
          ARRAY(BIGINT) | [1, 2]               | [1, 2]
          """)
  void aBareValueFillsTheOneColumn(String type, String payload, String value) {
    assertThat(decode("v " + type, List.of(payload, payload + "\r\n\0")).cleanRows())
        .containsExactly(value, value);
  }

  @Test
  void aBareValueIsTheFieldSelfOfASchemalessStream() {
    assertThat(documents(List.of("21.5", "ON", "007", "true", "nan", "[1,2]", "1\n2")))
        .containsExactly(
            "{\"self\":21.5}",
            "{\"self\":\"ON\"}",
            "{\"self\":\"007\"}",
            "{\"self\":true}",
            "{\"self\":null}",
            "{\"self\":[1,2]}",
            "{\"self\":1}",
            "{\"self\":2}");
  }

  @Test
  void aBareValueWithNoPlaceIsRejected() {
    assertThat(decode("a FLOAT, b FLOAT", List.of("21.5")).rejections())
        .singleElement()
        .asString()
        .contains("one column");
    assertThat(decode("a FLOAT", List.of("unavailable")).rejections())
        .singleElement()
        .asString()
        .contains("unavailable", "FLOAT");
    Decoded others = decode("", List.of("\b\1", "[1,{\"a\":1}]", "{\"a\":"));
    assertThat(others.rows()).isEmpty();
    assertThat(others.rejections()).hasSize(3);
  }

  @ParameterizedTest
  @CsvSource({
    "nan,NaN",
    "-nan,NaN",
    "NaN,NaN",
    "NAN,NaN",
    "inf,Infinity",
    "-Infinity,-Infinity",
    "+INF,Infinity"
  })
  void aNumberThatIsNotFiniteCostsNoOtherFieldOrEvent(String written, String value) {
    String json =
        "[{\"t\":1,\"s\":\"a\"},{\"x\":[%s],\"t\": %<s,\"s\":\"\\\":nan\"},{\"t\":2}]"
            .formatted(written);
    assertThat(decode("t FLOAT, s STRING", List.of(json)).cleanRows())
        .containsExactly("1.0|a", value + "|\":nan", "2.0|null");
    assertThat(decode("t FLOAT, s STRING", List.of(written + ",a"), CSV).cleanRows())
        .containsExactly(value + "|a");
    assertThat(documents(List.of("{\"t\":" + written + "}")))
        .containsExactly(value.equals("NaN") ? "{\"t\":null}" : "{\"t\":\"" + value + "\"}");
  }

  @Test
  void aCellOfNanIsNoValueWhereNoFloatIsDeclared() {
    assertThat(decode("n BIGINT, s STRING", List.of("NAN,NAN"), CSV).cleanRows())
        .containsExactly("null|NAN");
    assertThat(documents(List.of("NAN,Nan"), CSV))
        .containsExactly("{\"col0\":null,\"col1\":\"Nan\"}");
  }

  @Test
  void eachLineOfJsonIsAnEventAndABrokenOneCostsNoOther() {
    assertThat(documents(List.of("{\"v\":1}\r\n{\"v\":nan}\n\n[{\"v\":3}]{\"v\":4}\0\0")))
        .containsExactly("{\"v\":1}", "{\"v\":null}", "{\"v\":3}", "{\"v\":4}");
    Decoded decoded =
        decode(
            "v BIGINT", List.of("{\"v\":\"x\n{\"v\":1}\n{\"v\":\n{\"v\":2}\nboot\n{\"v\":3}\n{"));
    assertThat(decoded.rows()).containsExactly("1", "2", "3");
    assertThat(decoded.rejections()).singleElement().asString().contains("4 parts");
    assertThat(
            decode(
                    "v BIGINT",
                    List.of("{\"all\":[\n{\"v\":1},\n{\"v\":2}", "{}\n" + "{\n".repeat(9_000)))
                .rows())
        .isEmpty();
  }

  @Test
  void moreValuesThanColumnsAreNeverCut() {
    Decoded wide = decode("a BIGINT, b FLOAT", List.of("1,21,5", "2,3,\n3,4,5\n4,5\0"), CSV);
    assertThat(wide.rows()).containsExactly("2|3.0", "4|5.0");
    assertThat(wide.rejections()).hasSize(2).allMatch(reason -> reason.contains("3 values"));
    assertThat(
            decode(
                    "s STRING",
                    List.of("a, b,", "\"a,\"\"b\"\"\"", "\"Door\" open,\"x\"", "\"x\ny\"\nz"),
                    CSV)
                .cleanRows())
        .containsExactly("a, b,", "a,\"b\"", "\"Door\" open,\"x\"", "x\ny", "z");
    assertThat(decode("v FLOAT", List.of("21,5"), CSV).faults())
        .singleElement()
        .asString()
        .contains("DECIMAL_SEPARATOR");
    assertThat(
            decode(
                    "v FLOAT",
                    List.of("v\n21,5", "v\n3,"),
                    CSV,
                    "HEADER=true",
                    "DECIMAL_SEPARATOR=,")
                .cleanRows())
        .containsExactly("21.5", "3.0");
  }

  @Test
  void runsOfSpacesAreOneDelimiterUnlessAValueIsMissing() {
    Decoded decoded =
        decode(
            "a STRING, b FLOAT, c FLOAT",
            List.of("  \"x y\"   9.5  40 ", "x  40", "x      40"),
            CSV,
            "DELIMITER= ");
    assertThat(decoded.rows()).containsExactly("x y|9.5|40.0", "x|null|40.0");
    assertThat(decoded.rejections()).singleElement().asString().contains("fewer values");
  }

  @ParameterizedTest
  @CsvSource({
    "1700000000,1700000000000",
    "1700000000.123,1700000000123",
    "1.7e9,1700000000000",
    "1700000000123,1700000000123",
    "1700000000123456,1700000000123",
    "1700000000123456789,1700000000123",
    "9999999999000000000,9999999999000",
    "978307200,978307200000",
    "978307199,978307199",
    "10003564800,10003564800",
    "5000,5000",
    "-1700000000,-1700000000"
  })
  void aNumberIsReadInTheUnitThatItShows(String number, String millis) {
    assertThat(
            decode("t DATETIME", List.of("{\"t\":" + number + "}", "{\"t\":\"" + number + "\"}"))
                .cleanRows())
        .containsExactly(millis, millis);
    assertThat(decode("t DATETIME", List.of(number), CSV).cleanRows()).containsExactly(millis);
  }

  @Test
  void aGivenUnitIsKept() {
    assertThat(decode("t DATETIME", List.of("1700000000"), "TIMESTAMP_UNIT=ms").cleanRows())
        .containsExactly("1700000000");
  }

  @Test
  void aDayNumberIsADateUnlessItMayCountOtherDays() {
    assertThat(
            decode(
                    "d DATE",
                    List.of("{\"d\":19700}", "{\"d\":-1}", "{\"d\":\"19700\"}", "{\"d\":2932896}"))
                .cleanRows())
        .containsExactly("19700", "-1", "19700", "2932896");
    assertThat(
            decode("d DATE", List.of("{\"d\":19700102}"), "TIMESTAMP_FORMAT=yyyyMMdd").cleanRows())
        .containsExactly("1");
    assertThat(
            decode(
                    "d DATE",
                    List.of(
                        "{\"d\":20240302}", "{\"d\":2460371}", "{\"d\":1.5}", "{\"d\":1700000000}"))
                .faults())
        .hasSize(4);
    assertThat(decode("d DATE", List.of("45353", "2024"), CSV).faults()).hasSize(2);
  }

  @Test
  void hour24IsTheEndOfTheDay() {
    assertThat(
            decode(
                    "t DATETIME",
                    List.of("2024-03-31T24:00:00.000", "2024/3/31 24:00+02:00"),
                    CSV,
                    "TIME_ZONE=Europe/Berlin")
                .cleanRows())
        .containsOnly(String.valueOf(Instant.parse("2024-03-31T22:00:00Z").toEpochMilli()));
    assertThat(
            decode(
                    "t DATETIME",
                    List.of("2024-01-01 24:01", "2024-01-01 24:00:01", "2024-02-30 24:00"),
                    CSV)
                .faults())
        .hasSize(3);
    Decoded patterned =
        decode(
            "t DATETIME",
            List.of("31.01.1970 24:00", "30.02.1970 24:00", "01.01.1970 24:30"),
            CSV,
            "TIMESTAMP_FORMAT=dd.MM.yyyy HH:mm");
    assertThat(patterned.rows()).containsExactly("2678400000", "null", "null");
  }

  @Test
  void aRepeatedNameFailsOnlyTheReadersOfItsColumn() {
    Decoded decoded =
        Decoded.of(
            fixture.memory("t FLOAT, e STRING", CSV, "HEADER=true"),
            DecodeRequest.schemaless(List.of("t", "e"), false, List.of()),
            "e,t,e\na,1.5,b");
    assertThat(decoded.rows()).containsExactly("1.5|null");
    assertThat(decoded.batch().faults())
        .containsExactly(new FieldFault(0, List.of(1), "The header names e twice; rename one"));
    Decoded schemaless =
        Decoded.of(
            fixture.memory("", CSV, "HEADER=true"),
            DecodeRequest.schemaless(List.of("e"), false, List.of()),
            "e,t,e\na,1.5,b");
    assertThat(schemaless.rows()).containsExactly("[a, b]");
    assertThat(documents(List.of("e,t,e\n,1,b"), CSV, "HEADER=true"))
        .containsExactly("{\"e\":[null,\"b\"],\"t\":1}");
  }

  @Test
  void aMessageWithAHeaderMayHaveCommentsAndUnitsAsAFileDoes() {
    Decoded decoded =
        decode(
            "",
            List.of("# a, b\nt,h\n1.5,40\n# end", "t,h\ndegC,%\n2.5,5E-01"),
            CSV,
            "HEADER=true");
    assertThat(decoded.rows()).containsExactly("{\"t\":1.5,\"h\":40}", "{\"t\":2.5,\"h\":0.5}");
    assertThat(decoded.rejections()).singleElement().asString().contains("line 2", "units");
  }

  private List<String> documents(List<String> payloads, String... options) {
    return decode("", payloads, options).cleanRows();
  }

  private Decoded decode(String columns, List<String> payloads, String... options) {
    StreamBinding stream =
        fixture.stream(
            columns,
            Stream.concat(Stream.of("DATASOURCE=t"), Stream.of(options)).toArray(String[]::new));
    return Decoded.of(stream, payloads.toArray(String[]::new));
  }
}
