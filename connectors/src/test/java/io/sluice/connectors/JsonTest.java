package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.connectors.spi.Message;
import io.sluice.core.batch.FieldSelection;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
  private final Fixture fixture = new Fixture();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          BIGINT        | 9007199254740993                | 9007199254740993
          BIGINT        | 9007199254740993.0              | 9007199254740993
          BIGINT        | "5"                             | 5
          BIGINT        | 1e3                             | 1000
          BIGINT        | 0e999999                        | 0
          TINYINT       | -128                            | -128
          FLOAT         | 3                               | 3.0
          FLOAT         | "1.5e3"                         | 1500.0
          DECIMAL(5, 2) | 1.5                             | 1.50
          STRING        | 1.50                            | 1.50
          STRING        | true                            | true
          STRING        | {"a": [1.10, "x"]}              | {"a":[1.10,"x"]}
          BOOLEAN       | "TRUE"                          | true
          BYTEA         | "++//"                          | fbefff
          DATETIME      | 1700000000123                   | 1700000000123
          DATETIME      | "1700000000123"                 | 1700000000123
          DATETIME      | "1970-01-01 00:00:01"           | 1000
          DATETIME      | "1970-01-01T01:00:00.1239+01"   | 123
          DATETIME      | "1970/1/2"                      | 86400000
          DATETIME      | "9999-12-31T23:59:59.999Z"      | 253402300799999
          DATE          | "1969-12-31"                    | -1
          TIME          | "12:00:01 AM"                   | 1000
          ARRAY(ARRAY(BIGINT)) | [[1, "2"], null, [null]] | [[1, 2], null, [null]]
          STRUCT(a BIGINT, b STRING) | {"B": 1, "c": [2]} | [null, 1]
          """)
  void aValueIsConvertedWhereNothingIsLost(String type, String json, String value) {
    assertThat(Decoded.of(fixture.memory("v " + type), "{\"v\":" + json + "}").cleanRows())
        .containsExactly(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          BIGINT           | 6.5                    | 6.5 has a fraction
          BIGINT           | 9223372036854775808    | outside the range of BIGINT
          BIGINT           | 1e99999999             | outside the range
          BIGINT           | 1e99999999999          | BIGINT
          BIGINT           | true                   | true is not of type BIGINT
          TINYINT          | 128                    | outside the range of TINYINT
          FLOAT            | 1e999                  | outside the range of FLOAT
          FLOAT            | "1f"                   | "1f" is not of type FLOAT
          DECIMAL(5, 2)    | 1.005                  | more fraction digits
          DECIMAL(5, 2)    | 1000                   | outside the range
          BOOLEAN          | 2                      | not a BOOLEAN
          BYTEA            | "*"                    | base64
          DATETIME         | 253402300800000        | outside the years 0001 to 9999
          DATETIME         | "2023-02-29"           | TIMESTAMP_FORMAT
          DATETIME         | "01/02/2024"           | TIMESTAMP_FORMAT
          DATETIME         | "20240102"             | may be a date or a count
          DATETIME         | "45353.5"              | may be a date or a count
          DATE             | "2024-01-02 03:04"     | time of day
          ARRAY(BIGINT)    | [1, "x"]               | v[2]: "x"
          ARRAY(BIGINT)    | {"a": 1}               | an object is not of type ARRAY(BIGINT)
          STRUCT(a BIGINT) | [1]                    | an array is not of type STRUCT
          """)
  void anyOtherValueIsAFaultOfItsField(String type, String json, String reason) {
    Decoded decoded =
        Decoded.of(fixture.memory("v " + type + ", id BIGINT"), "{\"v\":" + json + ",\"id\":1}");

    assertThat(decoded.rows())
        .containsExactly(type.startsWith("ARRAY") && json.startsWith("[") ? "[]|1" : "null|1");
    assertThat(decoded.faults()).singleElement().asString().contains("Field v", reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          TIMESTAMP_FORMAT=dd/MM/yyyy HH:mm:ss    | "02/03/2024 14:05:10"        | 2024-03-02T14:05:10Z
          TIMESTAMP_FORMAT=YYYY-MM-DDTHH:mm       | "2024-12-30T01:02"           | 2024-12-30T01:02:00Z
          TIMESTAMP_FORMAT=d MMM yy h:mm a XXX    | "2 MAR 24 2:05 pm +01:00"    | 2024-03-02T13:05:00Z
          TIMESTAMP_FORMAT=yyyyMMdd               | "20240302"                   | 2024-03-02T00:00:00Z
          TIME_ZONE=europe/berlin                 | "2024-07-01 12:00"           | 2024-07-01T10:00:00Z
          TIME_ZONE=Europe/Berlin                 | "2024-07-01 12:00Z"          | 2024-07-01T12:00:00Z
          TIMESTAMP_UNIT=s                        | 1.001                        | 1970-01-01T00:00:01.001Z
          TIMESTAMP_UNIT=NS                       | -1                           | 1969-12-31T23:59:59.999Z
          """)
  void pointsInTimeFollowTheStreamsFormatUnitAndZone(String option, String json, Instant instant) {
    assertThat(Decoded.of(fixture.memory("v DATETIME", option), "{\"v\":" + json + "}").cleanRows())
        .containsExactly(String.valueOf(instant.toEpochMilli()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ``                         | empty
          {"id":                     | cut short
          knock knock                | token 'knock'; for other data set FORMAT
          17.5                       | not a JSON object
          [{"id":"x"}, 4]            | Element 2
          {"id":8},"n":9}            | More follows
          {"id":8}]                  | More follows
          {"id":8,"unread":[1,}      | Not valid JSON
          {"id":NaNa}                | NaNa
          """)
  void aRejectedMessageLeavesNothingBehind(String payload, String reason) {
    Decoded decoded =
        Decoded.of(
            fixture.memory("id BIGINT"), "\uFEFF{\"id\":1}", payload, "[{\"id\":2},{}]", "[]");

    assertThat(decoded.rows()).containsExactly("1", "2", "null");
    assertThat(decoded.faults()).isEmpty();
    assertThat(decoded.rejections())
        .singleElement()
        .asString()
        .contains(reason)
        .doesNotContain("`");
    assertThat(decoded.batch().rowMessages().get(2)).isSameAs(decoded.batch().rowMessages().get(1));
  }

  @Test
  void nestingIsLimitedEvenWhereNobodyReads() {
    IntFunction<String> nested =
        depth -> "{\"x\":" + "[".repeat(depth - 1) + "]".repeat(depth - 1) + "}";
    Decoded decoded =
        Decoded.of(
            fixture.memory("id BIGINT"),
            nested.apply(Fixture.MAX_JSON_NESTING),
            nested.apply(Fixture.MAX_JSON_NESTING + 1));

    assertThat(decoded.rows()).hasSize(1);
    assertThat(decoded.rejections()).singleElement().asString().contains("--max-json-nesting");
  }

  @Test
  void anExactKeyWinsInAnyOrder() {
    assertThat(
            Decoded.of(
                    fixture.memory("a BIGINT, s STRUCT(b BIGINT)"),
                    "{\"A\":\"bad\",\"a\":1,\"s\":{\"B\":\"bad\",\"b\":2}}",
                    "{\"a\":null,\"A\":3,\"S\":{\"b\":4,\"B\":5}}",
                    "{\"A\":6}")
                .cleanRows())
        .containsExactly("1|[2]", "null|[4]", "6|null");
  }

  @Test
  void aFaultHasThePathOfItsFieldAndUnreadFieldsHaveNone() {
    StreamBinding stream = fixture.memory("n BIGINT, s STRUCT(a BIGINT, b BIGINT)");
    String payload = "{\"n\":\"x\",\"s\":{\"a\":1,\"b\":\"y\"}}";

    assertThat(Decoded.of(stream, payload).batch().faults())
        .extracting(FieldFault::path)
        .containsExactly(List.of(0), List.of(1, 1));
    DecodeRequest onlyA = DecodeRequest.declared(FieldSelection.of(List.of(1, 0)), List.of());
    assertThat(Decoded.of(stream, onlyA, payload).cleanRows()).containsExactly("null|[1, null]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"x":1,"s":{"t":"a"}}              | Field n: the value is missing
          {"n":null,"x":1,"s":{"t":"a"}}     | Field n: the value is missing
          {"n":"5","x":1,"s":{"t":"a"}}      | "5" is not of type BIGINT
          {"n":5.0,"x":1,"s":{"t":"a"}}      | 5.0 is not of type BIGINT
          {"n":5,"x":1,"s":{}}               | Field s.t: the value is missing
          {"n":5,"x":1,"s":{"t":7}}          | 7 is not of type STRING
          """)
  void strictValidationChecksEveryFieldWhoeverReadsIt(String payload, String reason) {
    StreamBinding stream =
        fixture
            .memory("n BIGINT, x FLOAT, s STRUCT(t STRING), end DATETIME", "StrictValidation=true")
            .withOptionalColumn(3);
    Decoded decoded =
        Decoded.of(
            stream,
            DecodeRequest.declared(FieldSelection.NONE, List.of()),
            payload,
            "{\"n\":5,\"x\":1,\"s\":{\"t\":\"a\"},\"extra\":[]}");

    assertThat(decoded.rows()).hasSize(1);
    assertThat(decoded.rejections()).singleElement().asString().contains(reason);
  }

  @Test
  void schemalessFieldsKeepTheirOwnTypes() {
    BatchDecoder decoder =
        fixture
            .memory("")
            .newDecoder(DecodeRequest.schemaless(List.of("v", "V", "a.b", "no"), true, List.of()));
    String first = "{\"v\":1, \"a.b\":{\"k\":[2.5,true,null]}}";
    String second = "{\"V\":\"水\",\"v\":1.0}";
    Message message = new Message(Fixture.bytes("[" + first + " , " + second + "]"), List.of());

    assertThat(new Decoded(decoder.decode(List.of(message)), decoder.fields()).values())
        .containsExactly(
            Arrays.asList(1L, 1L, Map.of("k", Arrays.asList(2.5, true, null)), null, first),
            Arrays.asList(1.0, "水", null, null, second));
    assertThat(decoder.seenNames()).containsExactlyInAnyOrder("v", "V", "a.b");
  }

  @Test
  void longMessagesAndManyOfThemKeepTheirOwnText() {
    List<String> documents =
        IntStream.range(0, 200).mapToObj(i -> "{\"s\":\"" + "é".repeat(97 * i) + "\"}").toList();
    String[] payloads = documents.stream().map(text -> " " + text + "\r\n").toArray(String[]::new);

    assertThat(Decoded.of(fixture.memory(""), payloads).cleanRows()).isEqualTo(documents);
  }

  @Test
  void theEventsOfOneMessageAreLimited() {
    Decoded decoded =
        Decoded.of(fixture.memory("n BIGINT"), "[" + "{},".repeat(1_000_000) + "{}]", "{\"n\":1}");

    assertThat(decoded.rows()).containsExactly("1");
    assertThat(decoded.rejections()).singleElement().asString().contains("1000000 events");
  }

  @Test
  void aLaterBatchLeavesAnEarlierOneAlone() {
    BatchDecoder decoder = fixture.memory("n BIGINT").newDecoder(Decoded.EVERYTHING);
    DecodedBatch first =
        decoder.decode(List.of(new Message(Fixture.bytes("{\"n\":1}"), List.of())));
    decoder.decode(List.of(new Message(Fixture.bytes("{}"), List.of())));

    assertThat(new Decoded(first, decoder.fields()).rows()).containsExactly("1");
  }
}
