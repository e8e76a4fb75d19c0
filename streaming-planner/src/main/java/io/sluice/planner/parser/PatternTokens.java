package io.sluice.planner.parser;

import static io.sluice.planner.parser.generated.SluiceParserConstants.AND;
import static io.sluice.planner.parser.generated.SluiceParserConstants.BACK_QUOTED_IDENTIFIER;
import static io.sluice.planner.parser.generated.SluiceParserConstants.COMMA;
import static io.sluice.planner.parser.generated.SluiceParserConstants.DECIMAL_NUMERIC_LITERAL;
import static io.sluice.planner.parser.generated.SluiceParserConstants.DISTINCT;
import static io.sluice.planner.parser.generated.SluiceParserConstants.DOT;
import static io.sluice.planner.parser.generated.SluiceParserConstants.EOF;
import static io.sluice.planner.parser.generated.SluiceParserConstants.EQ;
import static io.sluice.planner.parser.generated.SluiceParserConstants.EVERY;
import static io.sluice.planner.parser.generated.SluiceParserConstants.EXCEPT;
import static io.sluice.planner.parser.generated.SluiceParserConstants.FROM;
import static io.sluice.planner.parser.generated.SluiceParserConstants.GROUP;
import static io.sluice.planner.parser.generated.SluiceParserConstants.HAVING;
import static io.sluice.planner.parser.generated.SluiceParserConstants.IDENTIFIER;
import static io.sluice.planner.parser.generated.SluiceParserConstants.INTERSECT;
import static io.sluice.planner.parser.generated.SluiceParserConstants.INTERVAL;
import static io.sluice.planner.parser.generated.SluiceParserConstants.JOIN;
import static io.sluice.planner.parser.generated.SluiceParserConstants.LAMBDA;
import static io.sluice.planner.parser.generated.SluiceParserConstants.LBRACKET;
import static io.sluice.planner.parser.generated.SluiceParserConstants.LIMIT;
import static io.sluice.planner.parser.generated.SluiceParserConstants.LPAREN;
import static io.sluice.planner.parser.generated.SluiceParserConstants.NOT;
import static io.sluice.planner.parser.generated.SluiceParserConstants.OR;
import static io.sluice.planner.parser.generated.SluiceParserConstants.ORDER;
import static io.sluice.planner.parser.generated.SluiceParserConstants.PATTERN;
import static io.sluice.planner.parser.generated.SluiceParserConstants.QUALIFY;
import static io.sluice.planner.parser.generated.SluiceParserConstants.QUOTED_IDENTIFIER;
import static io.sluice.planner.parser.generated.SluiceParserConstants.RBRACKET;
import static io.sluice.planner.parser.generated.SluiceParserConstants.RPAREN;
import static io.sluice.planner.parser.generated.SluiceParserConstants.SELECT;
import static io.sluice.planner.parser.generated.SluiceParserConstants.STAR;
import static io.sluice.planner.parser.generated.SluiceParserConstants.UNIDIRECTIONAL;
import static io.sluice.planner.parser.generated.SluiceParserConstants.UNION;
import static io.sluice.planner.parser.generated.SluiceParserConstants.UNSIGNED_INTEGER_LITERAL;
import static io.sluice.planner.parser.generated.SluiceParserConstants.UNTIL;
import static io.sluice.planner.parser.generated.SluiceParserConstants.WHERE;
import static io.sluice.planner.parser.generated.SluiceParserConstants.WINDOW;

import io.sluice.planner.parser.generated.Token;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Marks the words of Esper's {@code pattern [...]} and output clause, after {@link WordClassifier}
 * has read them as SQL.
 */
final class PatternTokens {
  private static final Set<Integer> AFTER_FROM =
      Set.of(WHERE, GROUP, HAVING, WINDOW, QUALIFY, ORDER, LIMIT, UNION, EXCEPT, INTERSECT);

  private static final Map<String, Integer> KEYWORDS =
      Map.of(
          "->",
          LAMBDA,
          "every",
          EVERY,
          "distinct",
          DISTINCT,
          "and",
          AND,
          "or",
          OR,
          "not",
          NOT,
          "where",
          WHERE,
          "until",
          UNTIL);

  /** Where a token stands, among those in the same brackets. */
  private enum Clause {
    SELECT_LIST,
    FROM_CLAUSE,
    PATTERN_OPERATORS,
    PATTERN_ARGUMENTS,
    OTHER
  }

  private PatternTokens() {}

  static void mark(List<Token> tokens) {
    Deque<Clause> around = new ArrayDeque<>();
    Clause clause = Clause.OTHER;
    for (int index = 0; index + 1 < tokens.size(); index++) {
      Token token = tokens.get(index);
      int before = index == 0 ? EOF : tokens.get(index - 1).kind;
      if (token.kind == LPAREN || token.kind == LBRACKET) {
        around.push(clause);
        clause = inside(clause, before, token.kind);
      } else if (token.kind == RPAREN || token.kind == RBRACKET) {
        clause = around.isEmpty() ? Clause.OTHER : around.pop();
      } else if (clause == Clause.PATTERN_OPERATORS) {
        markOperator(token, tokens.get(index + 1));
      } else if (clause == Clause.PATTERN_ARGUMENTS) {
        if (isNumber(before) && isUnit(token) && tokens.get(index - 2).kind != INTERVAL) {
          token.kind = IDENTIFIER;
        }
      } else if (token.image.equalsIgnoreCase("output")
          && before != DOT
          && markOutput(tokens, index)) {
        clause = Clause.OTHER;
      } else if (token.kind == SELECT) {
        clause = Clause.SELECT_LIST;
      } else if (token.kind == FROM && clause == Clause.SELECT_LIST && before != DISTINCT) {
        clause = Clause.FROM_CLAUSE;
      } else if (AFTER_FROM.contains(token.kind) && clause == Clause.FROM_CLAUSE) {
        clause = Clause.OTHER;
      } else if (clause == Clause.FROM_CLAUSE) {
        markSource(token, tokens.get(index - 1), tokens.get(index + 1));
      }
    }
  }

  /** Whether the statement has a pattern, and the name stands as a tag does. */
  static boolean mayBeTag(List<Token> tokens, String name) {
    return IntStream.range(1, tokens.size())
        .dropWhile(
            index -> tokens.get(index - 1).kind != PATTERN || tokens.get(index).kind != LBRACKET)
        .anyMatch(
            index ->
                tokens.get(index).kind == EQ && tokens.get(index - 1).image.equalsIgnoreCase(name));
  }

  private static Clause inside(Clause clause, int before, int bracket) {
    if (clause == Clause.PATTERN_OPERATORS) {
      boolean afterName =
          before == IDENTIFIER
              || before == QUOTED_IDENTIFIER
              || before == BACK_QUOTED_IDENTIFIER
              || before == DISTINCT;
      return afterName && bracket == LPAREN ? Clause.PATTERN_ARGUMENTS : clause;
    }
    return clause == Clause.FROM_CLAUSE && before == PATTERN && bracket == LBRACKET
        ? Clause.PATTERN_OPERATORS
        : Clause.OTHER;
  }

  /** OUTPUT could be an alias, so it gets the kind of a reserved word where a clause follows. */
  private static boolean markOutput(List<Token> tokens, int index) {
    int every =
        tokens.get(index + 1).image.matches("(?i)all|first|last|snapshot") ? index + 2 : index + 1;
    if (every + 1 >= tokens.size()) {
      return false;
    }
    String word = tokens.get(every).image;
    int next = tokens.get(every + 1).kind;
    if (!word.equalsIgnoreCase("every") || !(isNumber(next) || next == INTERVAL)) {
      if ((every > index + 1 && word.matches("(?i)every|at|when"))
          || (word.equalsIgnoreCase("after") && isNumber(next))
          || (word.equalsIgnoreCase("at")
              && next == LPAREN
              && tokens.get(every + 2).kind == STAR)) {
        throw SqlText.unsupported(
            Lexer.position(tokens.get(index)),
            "OUTPUT has no AFTER, AT or WHEN; write EVERY and a constant, as in EVERY 5 sec or"
                + " EVERY 10 events");
      }
      return false;
    }
    tokens.get(index).kind = EVERY;
    tokens.get(index + 1).kind = IDENTIFIER;
    tokens.get(every).kind = EVERY;
    for (int amount = every + 1;
        isNumber(tokens.get(amount).kind) && isUnit(tokens.get(amount + 1));
        amount += 2) {
      tokens.get(amount + 1).kind = IDENTIFIER;
    }
    return true;
  }

  private static boolean isNumber(int kind) {
    return kind == UNSIGNED_INTEGER_LITERAL || kind == DECIMAL_NUMERIC_LITERAL;
  }

  private static boolean isUnit(Token token) {
    return token.kind == IDENTIFIER
        || token.image.matches("(?i)(milli)?seconds?|(minute|hour|day|week|month|year)s?");
  }

  private static boolean endsSource(Token token) {
    return isWord(token)
        ? !token.image.matches("(?i)AS|FROM|JOIN|ON|AND|OR|NOT|CASE|WHEN|THEN|ELSE|LIKE|BETWEEN|OF")
        : Set.of(IDENTIFIER, QUOTED_IDENTIFIER, BACK_QUOTED_IDENTIFIER, RPAREN, RBRACKET)
            .contains(token.kind);
  }

  private static void markSource(Token token, Token previous, Token next) {
    int before = previous.kind;
    if (token.image.equalsIgnoreCase("pattern")
        && next.kind == LBRACKET
        && (before == FROM || before == JOIN || before == COMMA)) {
      token.kind = PATTERN;
    } else if (token.image.equalsIgnoreCase("unidirectional") && endsSource(previous)) {
      token.kind = UNIDIRECTIONAL;
    }
  }

  private static void markOperator(Token token, Token next) {
    String word = token.image.toLowerCase(Locale.ROOT);
    if (word.equals("while") && next.kind == LPAREN) {
      throw SqlText.unsupported(
          Lexer.position(token),
          "a pattern has no WHILE; end it with AND NOT and the opposite filter");
    }
    token.kind = KEYWORDS.getOrDefault(word, isWord(token) ? IDENTIFIER : token.kind);
  }

  private static boolean isWord(Token token) {
    return token.image.matches("[A-Za-z_]\\w*");
  }
}
