package io.sluice.gateway.login;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.engine.api.Role;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoginsTest {
  @TempDir Path folder;

  @Test
  void guessesDelayNeitherAKnownClientNorAnotherAddress() throws Exception {
    UsersFile file = new UsersFile(folder.resolve("users"));
    file.put(new User("ann", Role.READER, PasswordHash.of("right", 1)));
    file.put(new User("slow", Role.READER, PasswordHash.of("right", 20_000)));
    try (Logins logins = new Logins(UserDirectory.of(file))) {
      assertThat(logins.check(basic("ann:right"), "a").get())
          .isInstanceOf(LoginResult.Admitted.class);

      List<CompletableFuture<LoginResult>> guesses = new ArrayList<>();
      do {
        guesses.add(logins.check(basic("slow:" + guesses.size()), "a"));
      } while (guesses.get(guesses.size() - 1).getNow(null) != LoginResult.Refused.BUSY);

      assertThat(logins.check(basic("ann:right"), "a").getNow(null))
          .isInstanceOf(LoginResult.Admitted.class);
      assertThat(logins.check(basic("ann:right"), "b").get())
          .isInstanceOf(LoginResult.Admitted.class);
      assertThat(guesses.get(guesses.size() - 2)).isNotDone();
    }
  }

  @Test
  void aHashIsSaltedAndIsStandardPbkdf2() {
    assertThat(PasswordHash.of("right", 1).hash()).isNotEqualTo(PasswordHash.of("right", 1).hash());

    PasswordHash stored =
        PasswordHash.parse(
                "pbkdf2-sha512$10$AAECAwQFBgcICQoLDA0ODw$lZhq7ifmDltumFmcVDG9m4suitxmHqZN2hlKgYEHNLc")
            .orElseThrow();
    assertThat(stored.matches("pä:ss")).isTrue();
    assertThat(stored.matches("pa:ss")).isFalse();
  }

  private static String basic(String login) {
    return "Basic " + Base64.getEncoder().encodeToString(login.getBytes(StandardCharsets.UTF_8));
  }
}
