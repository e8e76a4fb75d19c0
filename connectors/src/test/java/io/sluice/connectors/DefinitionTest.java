package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.connectors.binding.ConnectionDefinition;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.spi.Option;
import io.sluice.core.spi.DataType;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefinitionTest {
  private final Fixture fixture = new Fixture();

  @Test
  void keysIgnoreCaseAndUnderscoresAndCallersAddTheirOwn() {
    Option<Duration> delay = Option.duration("CTI_DELAY", "The delay.").withDefault("0s");
    Option<Long> frequency = Option.number("CTI_FREQUENCY", 0, 9, "How often.").withDefault("1");
    StreamBinding stream =
        fixture.connectors.defineStream(
            Types.parse("a BIGINT"),
            Fixture.entries(
                "datasource=t", "Format=JSON", "StrictValidation=TRUE", "ctiDelay=-1ms"),
            List.of(delay, frequency),
            fixture);

    assertThat(stream.options().get(delay)).isEqualTo(Duration.ofMillis(-1));
    assertThat(stream.options().get(frequency)).isEqualTo(1);
    assertThat(stream.options())
        .hasToString("DATASOURCE='t', FORMAT='JSON', STRICT_VALIDATION='TRUE', CTI_DELAY='-1ms'");
    assertThat(List.of(stream.type(), stream.format())).containsExactly("mqtt", "json");
    assertThat(stream.metadata())
        .hasToString("[topic STRING, qos BIGINT, retained BOOLEAN, properties ANY]");
    assertThat(stream.isMemory() || stream.isHistorical() || stream.isSchemaless()).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          DATASORCE=t                                | Unknown key DATASORCE; the nearest is DATASOURCE
          FORMAT=json                                | DATASOURCE is required
          DATASOURCE=t DATA_SOURCE=u                 | DATASOURCE is given twice
          DATASOURCE=a/#/b                           | DATASOURCE='a/#/b' is refused: it must be an MQTT topic
          DATASOURCE=a+/b                            | wildcard
          DATASOURCE=                                | MQTT topic
          DATASOURCE=a,,b                            | several between commas
          DATASOURCE=a/+,+/b                         | would come twice
          DATASOURCE=t QOS=3                         | QOS='3' is refused: it must be a whole number from 0 to 2
          DATASOURCE=t SERVER=tcp://h:1              | SERVER belongs to a connection
          DATASOURCE=t CONF_KEY=nowhere              | CONF_KEY='nowhere' is refused: there is no such connection
          TYPE=pigeon                                | one of file, httppush, kafka, memory, mqtt, zmq
          TYPE=memory FORMAT=xml                     | FORMAT='xml' is refused: it must be one of avro, binary, custom
          TYPE=memory FORMAT=custom                  | SCHEMAID is required
          TYPE=memory FORMAT=custom SCHEMAID=morse   | SCHEMAID='morse' is refused: no jar
          TYPE=memory SCHEMAID=a.B                   | needs FORMAT='protobuf'
          TYPE=memory FORMAT=binary                  | exactly one column, of type BYTEA
          TYPE=memory DELIMITER=;                    | no meaning for FORMAT='json'
          TYPE=memory FORMAT=delimited DELIMITER=ab  | one character
          TYPE=memory STRICT_VALIDATION=perhaps      | it must be true or false
          TYPE=memory TIMESTAMP_UNIT=min             | one of s, ms, us, ns
          TYPE=memory TIME_ZONE=Mars/Olympus         | TIME_ZONE='Mars/Olympus'
          TYPE=memory TIMESTAMP_FORMAT=HH:mm         | a whole date
          TYPE=memory TIMESTAMP_FORMAT=yyyyMMddhhmm  | the hour is HH
          TYPE=file DATASOURCE=a.csv                 | --files-dir, which is not set
          TYPE=httppush DATASOURCE=http://h/a        | the path of a URL
          TYPE=zmq DATASOURCE=t                      | SERVER is required
          """)
  void aRefusalNamesTheCause(String options, String cause) {
    Fixture.assertRefused(() -> fixture.stream("a BIGINT", options.split(" ")), cause);
  }

  @Test
  void namesMustDifferInMoreThanCase() {
    Fixture.assertRefused(() -> fixture.memory("a STRUCT(b BIGINT, B STRING)"), "Duplicate name B");
  }

  @Test
  void aConnectionIsCheckedByItsTypeAndHidesItsPassword() {
    ConnectionDefinition connection =
        fixture.createConnection(
            "plant", "SERVER=tcp://edge_1:1883", "username=u", "password=hush");

    assertThat(connection.toString()).contains("PASSWORD='******'").doesNotContain("hush");
    assertThat(fixture.stream("", "DATASOURCE=t", "CONF_KEY=plant").connection()).contains("plant");
    assertThatThrownBy(() -> fixture.createConnection("c", "PASWORD=hush"))
        .hasMessage("Unknown key PASWORD; the nearest is PASSWORD");
    Fixture.assertRefused(() -> fixture.createConnection("c", "SERVER=http://h"), "tcp://host");
    Fixture.assertRefused(() -> fixture.createConnection("c", "PASSWORD=x"), "USERNAME");
    Fixture.assertRefused(
        () -> fixture.createConnection("c", "USERNAME=u", "PASSWORD_FILE=absent"), "absent");
    Fixture.assertRefused(
        () -> fixture.stream("", "TYPE=zmq", "DATASOURCE=t", "CONF_KEY=plant"), "TYPE='mqtt'");
  }

  @Test
  void aPasswordInsideAnAddressIsNotShown() {
    assertThatThrownBy(() -> fixture.createConnection("c", "SERVER=tcp://ann:hush@h:1883"))
        .hasMessageContaining("USERNAME")
        .hasMessageNotContaining("hush");
  }

  @Test
  void aBadConnectionFileNamesThePlaceAndNoSecret(@TempDir Path directory) throws IOException {
    Fixture configured = new Fixture(null, directory);
    Path file = directory.resolve("mqtt_source.yaml");

    Files.writeString(file, "# nothing yet\n");
    assertThat(configured.stream("", "DATASOURCE=t").connection()).isEmpty();

    Files.writeString(file, "default:\n  qos: 7\n");
    Fixture.assertRefused(
        () -> configured.stream("", "DATASOURCE=t"), "Section default of mqtt_source.yaml", "QOS");

    Files.writeString(file, "default:\n  password: \"hush\n");
    assertThatThrownBy(() -> configured.stream("", "DATASOURCE=t"))
        .hasMessageContainingAll("mqtt_source.yaml", "line")
        .hasMessageNotContaining("hush");
  }

  @Test
  void insertedValuesAreConvertedWhereNothingIsLost() {
    StreamBinding stream =
        fixture.memory(
            "at DATETIME, s STRUCT(n INTEGER), until DATETIME",
            "TIMESTAMP_UNIT=s",
            "STRICT_VALIDATION=true");

    assertThat(stream.convertColumn(5, 0)).isEqualTo(5000L);
    assertThat(stream.toDatetime(5)).isEqualTo(5000L);
    assertThat(stream.convertColumn(Instant.ofEpochMilli(5), 0)).isEqualTo(5L);
    assertThat(stream.convertColumn(List.of(7), 1)).isEqualTo(List.of(7L));
    Fixture.assertRefused(
        () -> stream.convertColumn(List.of(new BigDecimal("7.0")), 1), "s.n", "7.0");
    assertThat(stream.withOptionalColumn(2).convertColumn(null, 2)).isNull();
    Fixture.assertRefused(() -> stream.convertColumn(null, 2), "until", "STRICT_VALIDATION");
    Fixture.assertRefused(() -> stream.convertColumn(List.of(1L << 40), 1), "s.n", "range");
    Fixture.assertRefused(() -> stream.convert("x", DataType.BIGINT), "\"x\"", "BIGINT");
  }

  @Test
  void aBinaryPayloadIsOneValue() {
    StreamBinding stream = fixture.memory("", "FORMAT=binary");

    assertThat(stream.columns()).hasToString("[self BYTEA]");
    assertThat(Decoded.of(stream, "ping", "").cleanRows()).containsExactly("70696e67", "");
  }

  @Test
  void aCustomFormatNeedsOnlyToNameItsValues() {
    String[] options = {"FORMAT=custom", "SCHEMAID=Pairs"};
    Decoded declared =
        Decoded.of(fixture.memory("id BIGINT, on BOOLEAN", options), "ID:4 on:true", "?", "id:x");

    assertThat(declared.rows()).containsExactly("4|true", "null|null");
    assertThat(declared.rejections()).singleElement().asString().contains("could not be decoded");
    assertThat(declared.faults()).containsExactly("Field id: \"x\" is not of type BIGINT");
    assertThat(Decoded.of(fixture.memory("", options), "a:b").cleanRows())
        .containsExactly("{\"a\":\"b\"}");
  }
}
