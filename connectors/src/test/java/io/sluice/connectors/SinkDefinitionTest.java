package io.sluice.connectors;

import static io.sluice.connectors.Fixture.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.ConnectionDefinition;
import io.sluice.connectors.binding.SinkBinding;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SinkDefinitionTest {
  @TempDir private Path directory;
  private Fixture fixture;

  @BeforeEach
  void createFixture() {
    fixture = new Fixture(null, directory);
    fixture.createConnection("db", "TYPE=jdbc", "URL=jdbc:h2:mem:unused");
    fixture.createSchema("s", "message M { required int32 n = 1; optional string t = 2; }");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          TYPE=zmq DATASOURCE=a                             | one of file, http, jdbc, kafka, mqtt
          TYPE=mqtt                                         | DATASOURCE is required
          DATASOURCE=a/+                                    | without the wildcards
          DATASOURCE=a SEND_EROR=true                       | the nearest is SEND_ERROR
          DATASOURCE=a KEY=n                                | only appends
          DATASOURCE=a PASSWORD=x                           | belongs to a connection
          DATASOURCE=a CONF_KEY=db                          | and the sink has TYPE='mqtt'
          DATASOURCE=a CONF_KEY=none                        | no such connection
          DATASOURCE=a DELIMITER=;                          | no meaning for FORMAT='json'
          DATASOURCE=a FORMAT=custom SCHEMAID=pairs         | can only be read
          DATASOURCE=a FORMAT=protobuf SCHEMAID=s.N         | no message N
          TYPE=file DATASOURCE=a.csv SEND_ERROR=true        | sys.errors
          TYPE=file DATASOURCE=a FORMAT=binary              | a line for each row
          TYPE=file DATASOURCE=.                            | is a directory
          TYPE=jdbc DATASOURCE=t                            | needs CONF_KEY
          TYPE=jdbc CONF_KEY=db DATASOURCE=t;drop           | must name a table
          TYPE=jdbc CONF_KEY=db DATASOURCE=t FORMAT=json    | no format
          TYPE=jdbc CONF_KEY=db DATASOURCE=t KEY=n,,t       | each once
          TYPE=kafka DATASOURCE=a/b                         | one Kafka topic
          TYPE=http DATASOURCE=ftp://127.0.0.1/a            | must be a URL
          TYPE=http DATASOURCE=http://ann:hush@127.0.0.1/a  | 'http://******@127.0.0.1/******'
          """)
  void aBadSinkIsRefused(String options, String words) {
    assertRefused(() -> fixture.sink(options.split(" ")), words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          n BIGINT, N BIGINT | DATASOURCE=a                              | rename one with AS
          n BIGINT           | TYPE=kafka DATASOURCE=a KEY=id            | no column id; it has n
          n ARRAY(BIGINT)    | DATASOURCE=a FORMAT=delimited             | no nested values
          n BIGINT           | DATASOURCE=a FORMAT=binary                | of type BYTEA
          n STRING           | DATASOURCE=a FORMAT=protobuf SCHEMAID=s.M | does not agree
          t STRING           | DATASOURCE=a FORMAT=protobuf SCHEMAID=s.M | M.n is required
          """)
  void columnsThatASinkCannotHoldAreRefused(String columns, String options, String words) {
    SinkBinding sink = fixture.sink(options.split(" "));
    assertRefused(() -> sink.check(Types.parse(columns)), words);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          BROKERS=a:1,b:99999                      | brokers with commas
          BROKERS=a BOOTSTRAP_SERVERS=b            | SERVER is given twice
          USERNAME=ann                             | both a user and a password
          SASL_MECHANISM=oauthbearer               | one of plain
          sasl.jaas.config=x                       | Unknown key
          TLS=false INSECURE_SKIP_VERIFY=true      | other keys set TLS up
          USERNAME=ann PASSWORD_FILE=none          | no small file
          """)
  void aBadKafkaConnectionIsRefused(String options, String words) {
    assertRefused(() -> fixture.createConnection("k", ("TYPE=kafka " + options).split(" ")), words);
  }

  @Test
  void aSinkTellsWhatItDependsOnAndHidesItsSecrets() {
    ConnectionDefinition kafka =
        fixture.createConnection(
            "k", "TYPE=kafka", "bootstrapServers=a, b:1", "USERNAME=ann", "PASSWORD=hush");
    SinkBinding sink =
        fixture.sink(
            "TYPE=Kafka",
            "CONF_KEY=k",
            "DATASOURCE=a",
            "KEY=\"N\"",
            "FORMAT=protobuf",
            "SCHEMAID=s.M");
    sink.check(Types.parse("n BIGINT"));

    assertThat(kafka.options())
        .hasToString("TYPE='kafka', SERVER='a, b:1', USERNAME='ann', PASSWORD='******'");
    assertThat(
            List.of(
                sink.type(), sink.connection(), sink.schemas(), sink.isKeyed(), sink.sendsErrors()))
        .hasToString("[kafka, Optional[k], [s], true, false]");
    assertThat(
            fixture.sink("TYPE=http", "DATASOURCE=http://127.0.0.1:1/a?v=1&api_key=hush").options())
        .hasToString("TYPE='http', DATASOURCE='http://127.0.0.1:1/a?v=1&api_key=******'");
  }
}
