package io.sluice.planner.parser;

import static io.sluice.planner.parser.generated.SluiceParserConstants.*;

import io.sluice.planner.parser.generated.ParseException;
import io.sluice.planner.parser.generated.Token;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** The first token that the grammar cannot take, and the kinds of token that it takes there. */
record Expectation(int index, Set<Integer> kinds) {
  /** Beyond this, a full list no longer helps. */
  private static final int MOST_SHOWN = 8;

  /** What is left out most often, where hundreds of things could come next. */
  private static final List<Integer> LIKELY =
      List.of(COMMA, RPAREN, RBRACKET, AS, FROM, WHERE, ON, WHEN, THEN, END, EOF);

  /** The parser stops where a choice begins, although it may have looked further down each way. */
  static Expectation of(ParseException error, List<Token> tokens, int stop) {
    int furthest = stop;
    Set<Integer> kinds = new HashSet<>();
    if (error.expectedTokenSequences != null) {
      for (int[] way : error.expectedTokenSequences) {
        int taken = taken(way, tokens.subList(stop, tokens.size()));
        if (taken < way.length && stop + taken >= furthest && stop + taken < tokens.size()) {
          if (stop + taken > furthest) {
            furthest = stop + taken;
            kinds.clear();
          }
          kinds.add(way[taken]);
        }
      }
    }
    return new Expectation(furthest, kinds);
  }

  boolean has(int kind) {
    return kinds.contains(kind);
  }

  boolean isOnlyName() {
    return inWords().equals(describe(IDENTIFIER));
  }

  String inWords() {
    // A dot may follow any name, and is hardly ever what is missing.
    List<String> all =
        kinds.stream()
            .filter(kind -> kind != DOT || kinds.size() == 1)
            .map(Expectation::describe)
            .distinct()
            .sorted()
            .toList();
    if (all.size() <= MOST_SHOWN) {
      return String.join(" or ", all);
    }
    if (has(QUOTED_STRING) && has(UNSIGNED_INTEGER_LITERAL)) {
      return has(IDENTIFIER) ? "a name or a value" : "a value";
    }
    List<String> likely = new ArrayList<>();
    if (has(IDENTIFIER) && !has(AS)) {
      likely.add(describe(IDENTIFIER));
    }
    if (has(PLUS) && has(EQ)) {
      likely.add("an operator");
    }
    LIKELY.stream().filter(this::has).map(Expectation::describe).forEach(likely::add);
    List<String> shown = likely.isEmpty() ? all.subList(0, MOST_SHOWN) : likely;
    return (shown.size() == 1 ? "" : "something like ") + String.join(" or ", shown);
  }

  private static int taken(int[] way, List<Token> ahead) {
    return (int)
        IntStream.range(0, Math.min(way.length, ahead.size()))
            .takeWhile(place -> way[place] == ahead.get(place).kind)
            .count();
  }

  private static String describe(int kind) {
    return switch (kind) {
      case EOF -> "the end";
      case IDENTIFIER,
          QUOTED_IDENTIFIER,
          BACK_QUOTED_IDENTIFIER,
          BIG_QUERY_BACK_QUOTED_IDENTIFIER,
          BRACKET_QUOTED_IDENTIFIER,
          HYPHENATED_IDENTIFIER,
          UNICODE_QUOTED_IDENTIFIER ->
          "a name";
      case QUOTED_STRING,
          BINARY_STRING_LITERAL,
          PREFIXED_STRING_LITERAL,
          UNICODE_STRING_LITERAL,
          C_STYLE_ESCAPED_STRING_LITERAL,
          BIG_QUERY_QUOTED_STRING,
          BIG_QUERY_DOUBLE_QUOTED_STRING ->
          "quoted text";
      case UNSIGNED_INTEGER_LITERAL -> "a whole number";
      case DECIMAL_NUMERIC_LITERAL, APPROX_NUMERIC_LITERAL -> "a number";
      default -> tokenImage[kind].replace('"', '\'');
    };
  }
}
