package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.format.decode.DecodeRequest;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class DelimitedTest {
  private final Fixture fixture = new Fixture();

  @Test
  void withoutAHeaderColumnsMatchByPosition() {
    StreamBinding stream = fixture.memory("a STRING, n BIGINT", "FORMAT=delimited");

    assertThat(
            Decoded.of(stream, "\"x,\"\"y\"\"\r\nz\",1", "short", " b ,,\r\n\r\n,2\n").cleanRows())
        .containsExactly("x,\"y\"\r\nz|1", "short|null", " b |null", "null|2");
  }

  @Test
  void aSpreadsheetsDayNumberIsNotTakenForMilliseconds() {
    Decoded decoded =
        Decoded.of(fixture.memory("ts DATETIME", "FORMAT=delimited"), "45123.5", "45123.00");

    assertThat(decoded.faults()).hasSize(2).allMatch(reason -> reason.contains("may be a date"));
  }

  @Test
  void eachMessageHasItsOwnHeader() {
    StreamBinding stream =
        fixture.memory("a STRING, n BIGINT", "FORMAT=delimited", "HEADER=true", "DELIMITER=\\t");
    Decoded decoded = Decoded.of(stream, "N\tother\tA\n1\t2\t3", "p\tq\n1\t2", "a\tn\nx\t4");

    assertThat(decoded.rows()).containsExactly("3|1", "x|4");
    assertThat(decoded.rejections()).singleElement().asString().contains("names none");
  }

  @Test
  void schemalessCellsAreNumberedAndTypedWhereNothingIsLost() {
    DecodeRequest request =
        DecodeRequest.schemaless(List.of("col0", "COL1", "col2", "col3"), true, List.of());

    assertThat(Decoded.of(fixture.memory("", "FORMAT=delimited"), request, "007,31,2.5").values())
        .containsExactly(
            Arrays.asList("007", 31L, 2.5, null, "{\"col0\":\"007\",\"col1\":31,\"col2\":2.5}"));
  }

  @Test
  void strictValidationWantsEveryCellAndConvertsIt() {
    StreamBinding stream =
        fixture.memory("a STRING, n BIGINT", "FORMAT=delimited", "STRICT_VALIDATION=true");
    Decoded decoded = Decoded.of(stream, "x,1", "x", "x,y", "", "\"x,1");

    assertThat(decoded.rows()).containsExactly("x|1");
    assertThat(decoded.rejections())
        .zipSatisfy(
            List.of("missing", "\"y\"", "empty", "quotes"),
            (reason, word) -> assertThat(reason).contains(word));
  }

  @Test
  void aLocalesMinusSignAndSpacesAreRead() {
    StreamBinding stream =
        fixture.memory("x FLOAT", "FORMAT=delimited", "DELIMITER=;", "DECIMAL_SEPARATOR=,");

    assertThat(Decoded.of(stream, "\u22123,25", "1\u00a0234,5", "12\u202f000").cleanRows())
        .containsExactly("-3.25", "1234.5", "12000.0");
  }

  @Test
  void aNumberThatCanBeReadTwoWaysNeedsTheDecimalSeparator() {
    String[] cells = {"21,5", "1,234", "1.234,5", "N/A"};
    Decoded unsure =
        Decoded.of(fixture.memory("x FLOAT", "FORMAT=delimited", "DELIMITER=;"), cells);

    assertThat(unsure.rows()).containsExactly("21.5", "null", "null", "null");
    assertThat(unsure.faults()).hasSize(2).allMatch(fault -> fault.contains("DECIMAL_SEPARATOR"));
    StreamBinding sure =
        fixture.memory("x FLOAT", "FORMAT=delimited", "DELIMITER=;", "DECIMAL_SEPARATOR=,");
    assertThat(Decoded.of(sure, cells).cleanRows())
        .containsExactly("21.5", "1.234", "1234.5", "null");
  }
}
