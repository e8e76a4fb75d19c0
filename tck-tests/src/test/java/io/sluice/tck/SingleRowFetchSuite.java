package io.sluice.tck;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The cases with a round trip for each row, which takes too long for {@code mvn verify}. */
class SingleRowFetchSuite {
  static Stream<Arguments> cases() throws IOException {
    return CasesTest.casesIn(Mode.REMOTE_FETCH_SIZE_1);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void passes(Path file, Mode mode) throws InterruptedException {
    CasesTest.assertPasses(file, mode);
  }
}
