package io.sluice.tck;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CaseRunnerTest {
  /** Ten lines, which leave the rows 1 and 2 in q. */
  private static final String TWO_ROWS =
      """
      ok
      CREATE STREAM s (v BIGINT) WITH (TYPE='memory')

      open q
      SELECT STREAM v FROM s

      # A comment.
      ok
      INSERT INTO s VALUES (1), (2)

      """;

  @TempDir Path folder;

  /** A semicolon stands for a line break. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      textBlock =
          """
          expect q;1;3                                    ~ 13 ~ 3                          ~ 2
          expect q;2;1                                    ~ 12 ~ 2                          ~ 1
          expect q;1|1                                    ~ 12 ~ 1|1                        ~ 1
          expect q unordered;1;1                          ~ 13 ~ 1                          ~ 2
          expect q;1;;quiet q                             ~ 14 ~ an open result with no row ~ 2
          expect q;1;;end q                               ~ 14 ~ the end of the result      ~ 2
          expect q;1;2;;ok;ADVANCE STREAM s TO END;;quiet q ~ 18 ~ an open result with no row ~ the end of the result
          expect q;1;2;;ok;DROP STREAM s;;end q           ~ 18 ~ the end of the result      ~ java.sql.
          query;SELECT 1;----                             ~ 11 ~ the end of the result      ~ 1
          query;SELECT 1;----;1;1                         ~ 15 ~ 1                          ~ the end of the result
          ok;DROP STREAM absent                           ~ 11 ~ success                    ~ java.sql.
          error absent;SELECT 1                           ~ 11 ~ an error with the words [absent] ~ success
          error absent zebra;DROP STREAM absent           ~ 11 ~ an error with the words [absent, zebra] ~ java.sql.
          """)
  void aWrongCaseFails(String blocks, int line, String expected, String actual) {
    assertThatThrownBy(() -> run(TWO_ROWS + blocks.replace(';', '\n')))
        .isInstanceOf(CaseFailure.class)
        .hasMessageContainingAll(
            "test.case:" + line + ": ", "expected: " + expected + "\n", "actual:   " + actual);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      textBlock =
          """
          exepct q;1        ~ 'exepct' starts no block
          expect q sorted;1 ~ write 'expect NAME [unordered]'
          expect q          ~ expect needs lines after it
          quiet q;1         ~ quiet takes no lines after it
          query;SELECT 1    ~ query needs a line ----
          quiet r           ~ no block has opened r
          open q;SELECT 1   ~ q is open already
          """)
  void aMalformedCaseFails(String block, String problem) {
    assertThatThrownBy(() -> run(TWO_ROWS + block.replace(';', '\n')))
        .isInstanceOf(CaseFailure.class)
        .hasMessageContaining("test.case:11: " + problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '~',
      textBlock =
          """
          open e;SELECT STREAM reason FROM sys.errors;;expect e;1 ~ nothing within 1000 ms
          open e;SELECT STREAM reason FROM sys.errors;;end e      ~ nothing within 1000 ms
          error e;SELECT STREAM reason FROM sys.errors            ~ java.sql.SQLTimeoutException
          """)
  void aWaitInVainFails(String blocks, String actual) {
    assertThatThrownBy(
            () -> run(blocks.replace(';', '\n'), Duration.ofSeconds(1), Duration.ofSeconds(1)))
        .isInstanceOf(CaseFailure.class)
        .hasMessageContaining("actual:   " + actual);
  }

  @Test
  void aCaseWithNoBlocksFails() {
    assertThatThrownBy(() -> run("# Nothing.\n")).hasMessageContaining("has no blocks");
  }

  @Test
  void aRightCasePassesAndQuietLosesNoRow() {
    String rest =
        """
        expect q unordered
        2
        1

        quiet q

        ok
        INSERT INTO s VALUES (3), (NULL)

        expect q
        3
        NULL

        error ABSENT
        DROP STREAM absent

        query
        SELECT 'a|b', TRUE, x'00ff', TIMESTAMP '1970-01-01 00:00:01.5', '${broker}' LIKE 'tcp://%'
        ----
        a|b|true|00ff|1500|true
        """;

    assertThatCode(
            () ->
                run(
                    (TWO_ROWS + rest).replace("\n", "\r\n"),
                    Duration.ofMinutes(1),
                    Duration.ofMillis(100)))
        .doesNotThrowAnyException();
  }

  /** The moment is long, so that a busy machine still delivers a stray row within it. */
  private void run(String text) throws IOException, CaseFailure, InterruptedException {
    run(text, Duration.ofMinutes(1), Duration.ofMinutes(1));
  }

  private void run(String text, Duration timeout, Duration moment)
      throws IOException, CaseFailure, InterruptedException {
    Path file = Files.writeString(folder.resolve("test.case"), text);
    try (Sandbox sandbox = new Sandbox(Mode.EMBEDDED)) {
      new CaseRunner(sandbox.jdbcUrl(), sandbox.brokerUrl(), timeout, moment).run(file);
    }
  }
}
