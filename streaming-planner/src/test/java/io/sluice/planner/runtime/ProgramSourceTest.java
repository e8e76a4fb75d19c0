package io.sluice.planner.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgramSourceTest {
  private static final String BODY =
      """
      public int run(io.sluice.core.batch.Column[] inputs, long[] starts, int size,
          io.sluice.core.batch.ColumnBuilder[] outputs, int[] selected, Failures failures) {
        long x = size;
        %s
        return 0;
      }
      """;
  private static final String STATEMENT = "x = x * 1234567L + 7654321L;";

  @Test
  void aMethodBeyondTheLimitOfTheJvmIsTooLarge() {
    assertThat(failureOf(STATEMENT.repeat(8_000))).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
  }

  @Test
  void aLongMethodWithAWrongTypeIsNotTooLarge() {
    assertThat(failureOf(STATEMENT.repeat(1_000) + "x = true;"))
        .isEqualTo(ErrorCode.UNSUPPORTED_QUERY);
  }

  private static ErrorCode failureOf(String statements) {
    ProgramSource source = new ProgramSource(BODY.formatted(statements), List.of());
    return assertThrows(SluiceException.class, () -> source.compile(List.of())).code();
  }
}
