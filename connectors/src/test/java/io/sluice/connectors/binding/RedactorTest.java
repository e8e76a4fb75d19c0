package io.sluice.connectors.binding;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.client.jdbc.Database;
import io.sluice.connectors.secret.Addresses;
import io.sluice.connectors.spi.Options;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedactorTest {
  @ParameterizedTest
  @CsvSource({
    "db, plant, postgres, hunter",
    "db, postgres, anna, hunter",
    "db, plant, anna, postgres",
    "sluice.example, plant, sluice, hunter"
  })
  void theSchemeAndHostStayThoughAHiddenValueIsPartOfThem(
      String host, String name, String user, String password) {
    String server = "jdbc:postgresql://" + host + ":5432/";
    Options options =
        Options.of(
            List.of(
                Map.entry("URL", server + name),
                Map.entry("USERNAME", user),
                Map.entry("PASSWORD", password)),
            Database.OPTIONS);
    String message = "The database %s has no '%s' for '%s' with '%s'";
    assertThat(
            new Redactor(options, ConnectorSettings.NONE)
                .redact(message.formatted(server + name, name, user, password)))
        .isEqualTo(message.formatted(server + "******", "******", "******", "******"));
  }

  @ParameterizedTest
  @CsvSource({
    "tcp://ann:123/secret@broker, tcp://******",
    "https://to/ken@hooks.example, https://******",
    "https://hooks.example/to?mail=a@b, https://hooks.example/******",
    "http://[::1]:80/a@b, http://[::1]:80/******"
  })
  void aLoginWithASlashIsNotTakenForTheHost(String address, String shown) {
    assertThat(Addresses.mask(address)).isEqualTo(shown);
  }

  @Test
  void aPasswordThatIsAPlainWordCannotBeGuessedFromItsSentence() {
    Options options =
        Options.of(
            List.of(
                Map.entry("URL", "jdbc:postgresql://db/"),
                Map.entry("USERNAME", "u"),
                Map.entry("PASSWORD", "password")),
            Database.OPTIONS);
    assertThat(
            new Redactor(options, ConnectorSettings.NONE)
                .redact("It cannot connect: FATAL: password authentication failed"))
        .isEqualTo("It cannot connect: FATAL: ******");
  }
}
