package io.sluice.tck;

import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CasesTest {
  static Stream<Arguments> cases() throws IOException {
    return casesIn(Mode.EMBEDDED, Mode.REMOTE);
  }

  static Stream<Arguments> casesIn(Mode... modes) throws IOException {
    return CaseFiles.under(Path.of("cases")).stream()
        .filter(
            file -> Pattern.compile(System.getProperty("case", "")).matcher(file.toString()).find())
        .flatMap(file -> Stream.of(modes).map(mode -> Arguments.of(file, mode)));
  }

  @ParameterizedTest(name = "{0} {1}")
  @MethodSource("cases")
  void passes(Path file, Mode mode) throws InterruptedException {
    assertPasses(file, mode);
  }

  static void assertPasses(Path file, Mode mode) throws InterruptedException {
    try (Sandbox sandbox = new Sandbox(mode)) {
      new CaseRunner(sandbox.jdbcUrl(), sandbox.brokerUrl()).run(file);
    } catch (CaseFailure failure) {
      throw new AssertionError(mode + " " + failure.getMessage(), null);
    }
  }
}
