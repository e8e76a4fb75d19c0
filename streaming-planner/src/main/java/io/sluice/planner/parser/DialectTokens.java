package io.sluice.planner.parser;

import static io.sluice.planner.parser.generated.SluiceParserConstants.*;

import io.sluice.planner.parser.generated.Token;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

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
}
