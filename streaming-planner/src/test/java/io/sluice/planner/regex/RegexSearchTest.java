package io.sluice.planner.regex;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RegexSearchTest {
  private static final List<String> SYNTAX =
      List.of(
          ("a a a b b ab & - 1 . ^ $ | ( ( (?: ) ) ) ? * + *? {2} {0,1} {1,} {01} [ [^ ] ] [ab]"
               + " [^a] [a-c] [&-a] [a-] \\d \\W \\s \\b \\. \\- \\\\ (a|) (b*) (a|ab) (&|^) (?i)")
              .split(" ", -1));
  private static final List<String> CHARACTERS =
      List.of(
          "a", "a", "a", "b", "b", "A", "&", "-", "1", ".", "\\", "\n", "\r", "\u000b", "é", "😀");

  private static String some(List<String> parts, int most, Random random) {
    return random
        .ints(random.nextInt(most + 1), 0, parts.size())
        .mapToObj(parts::get)
        .collect(Collectors.joining());
  }

  @Test
  void findsWhatRe2Finds() {
    Random random = new Random(1);
    RegexSearch search = new RegexSearch();
    int plain = 0;
    for (int trial = 0; trial < 10_000; trial++) {
      String regex = some(SYNTAX, 7, random);
      Pattern reference;
      try {
        reference = Pattern.compile(regex);
      } catch (PatternSyntaxException e) {
        continue;
      }
      plain += PlainPattern.of(regex).isPresent() ? 1 : 0;
      for (int texts = 0; texts < 10; texts++) {
        String text = some(CHARACTERS, 8, random);
        int group = random.nextInt(reference.groupCount() + 1);
        Matcher matcher = reference.matcher(text);
        String expected = matcher.find() ? matcher.group(group) : null;
        String found = search.group(text, regex, group);
        if (!Objects.equals(found, expected)) {
          assertThat(found).as("group %d of %s in %s", group, regex, text).isEqualTo(expected);
        }
      }
    }
    assertThat(plain).isGreaterThan(2_000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a*a*a*a*a*a*a*a*a*a*[b]",
        "(a+)+[b]",
        "(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)(|)^$"
      })
  void patternsThatWouldBacktrackForEverEnd(String regex) {
    assertThat(new RegexSearch().contains("a".repeat(2_000), regex)).isFalse();
  }
}
