package io.sluice.planner.regex;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CaseFoldingTest {
  @ParameterizedTest
  @ValueSource(strings = {"(?i)ERROR-東京", "(?i)[a-z]+-東", "(?i)\\d+-€", "(?i)\\Qa-東\\E", "[a-東]"})
  void aHyphenOutsideAClassIsNoRange(String regex) {
    assertThatCode(() -> CaseFolding.check(regex)).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"(?i)x[a-東]", "(?i)\\x{1C80}", "(?i)aᲈ", "(?i)\\Qᲈ\\E", "(?i)[^\\x80-\\x{FFFF}]"})
  void theLettersThatWouldHangAreRefused(String regex) {
    assertThatThrownBy(() -> CaseFolding.check(regex)).hasMessageContaining("U+1C80");
  }
}
