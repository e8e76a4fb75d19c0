package io.sluice.planner.parser;

import static io.sluice.planner.parser.generated.SluiceParserConstants.*;

import io.sluice.planner.parser.generated.Token;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;

/** Reduces other spellings of a construct to the one that the grammar has. */
final class DialectTokens {
  private static final Set<String> ESPER_NAMESPACES = Set.of("win", "std", "ext");

  private DialectTokens() {}

  static List<Token> normalize(List<Token> tokens) {
    List<Token> result = new ArrayList<>(tokens.size());
    int index = 0;
    while (index < tokens.size()) {
      Token token = tokens.get(index);
      int third = index + 2 < tokens.size() ? tokens.get(index + 2).kind : EOF;
      // Calcite takes TUMBLE((SELECT ...), ...), but people write TABLE before any input.
      boolean tableBeforeQuery =
          token.kind == TABLE
              && (third == SELECT || third == WITH)
              && tokens.get(index + 1).kind == LPAREN;
      if (token.kind == INTERVAL
          && third == MILLISECOND
          && tokens.get(index + 1).image.matches("'-?\\d{1,12}'")) {
        // SQL has no such unit, but everybody writes it.
        Token amount = tokens.get(index + 1);
        amount.image =
            "'" + BigDecimal.valueOf(Long.parseLong(amount.image.replace("'", "")), 3) + "'";
        tokens.get(index + 2).kind = SECOND;
      }
      if (token.image.equalsIgnoreCase("meta")
          && (third == PARTITION || third == OFFSET)
          && tokens.get(index + 1).kind == LPAREN) {
        // Kafka's metadata has names that SQL reserves.
        tokens.get(index + 2).kind = IDENTIFIER;
      }
      int hintEnd = token.kind == TABLE ? endOfHintedName(tokens, index + 1) : -1;
      if (hintEnd > 0) {
        // Calcite takes no hint after TABLE s, but it does in a subquery.
        result.addAll(
            List.of(
                at(token, LPAREN, "("),
                at(token, SELECT, "SELECT"),
                at(token, STAR, "*"),
                at(token, FROM, "FROM")));
        result.addAll(tokens.subList(index + 1, hintEnd + 1));
        result.add(at(tokens.get(hintEnd), RPAREN, ")"));
        index = hintEnd + 1;
        continue;
      }
      if (!tableBeforeQuery) {
        result.add(token);
      }
      // Esper's older .win:length(5) is #length(5).
      boolean namespace =
          token.kind == DOT
              && third == COLON
              && ESPER_NAMESPACES.contains(tokens.get(index + 1).image.toLowerCase(Locale.ROOT));
      if (namespace) {
        token.kind = HASH;
      }
      index += namespace ? 3 : 1;
    }
    return result;
  }

  /** The last token of the hint that follows the name at {@code start}, or -1. */
  private static int endOfHintedName(List<Token> tokens, int start) {
    int index = start + 1;
    while (index < tokens.size() && tokens.get(index).kind == DOT) {
      index += 2;
    }
    if (index >= tokens.size() || tokens.get(index).kind != HINT_BEG) {
      return -1;
    }
    return IntStream.range(index, tokens.size())
        .filter(end -> tokens.get(end).kind == COMMENT_END)
        .findFirst()
        .orElse(-1);
  }

  private static Token at(Token place, int kind, String image) {
    Token token = Token.newToken(kind);
    token.kind = kind;
    token.image = image;
    token.beginLine = place.beginLine;
    token.beginColumn = place.beginColumn;
    token.endLine = place.endLine;
    token.endColumn = place.endColumn;
    return token;
  }
}
