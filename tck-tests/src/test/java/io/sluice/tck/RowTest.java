package io.sluice.tck;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RowTest {
  static Stream<Arguments> cells() {
    return Stream.of(
        Arguments.of(7L, "7", true),
        Arguments.of(7L, "8", false),
        Arguments.of(9007199254740993L, "9007199254740992", false),
        Arguments.of(10_000_000_000L, "10000000000.5", false),
        Arguments.of(1500.0, "1500", true),
        Arguments.of(1.0e10, "10000000000", true),
        Arguments.of(1.0e10, "10000000001", false),
        Arguments.of(0.1 + 0.2, "0.3", true),
        Arguments.of(0.300000001, "0.3", false),
        Arguments.of(1e-12, "0.0", false),
        Arguments.of(new BigDecimal("2.50"), "2.5", true),
        Arguments.of(Double.NaN, "NaN", true),
        Arguments.of(Double.NaN, "0", false),
        Arguments.of(0L, "NULL", false),
        Arguments.of("007", "7", false),
        Arguments.of("kiln", "Kiln", false),
        Arguments.of("kiln", "kiln ", false),
        Arguments.of("kiln", "kiln|", false));
  }

  @ParameterizedTest
  @MethodSource("cells")
  void comparesACell(Object actual, String expected, boolean matches) {
    assertThat(new Row(List.of(actual)).matches(expected)).isEqualTo(matches);
  }
}
