package io.sluice.planner.format1;

import static io.sluice.planner.parser.generated.SluiceParserConstants.LPAREN;

import com.google.common.primitives.Longs;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.parser.Lexer;
import io.sluice.planner.parser.generated.Token;
import io.sluice.planner.statement.SqlText;
import java.util.List;
import java.util.Locale;

/** Rewrites a definition of format 1 where its text would no longer fit its state. */
public final class Format1Definitions {
  /** The places of the size, the hop and the closing bracket, counted from the window's name. */
  private static final int SIZE = 4;

  private static final int HOP = 6;
  private static final int CLOSE = 7;

  private Format1Definitions() {}

  /**
   * A HOPPINGWINDOW started at the multiples of its hop, and a SESSIONWINDOW was cut at its very
   * length. A last argument now says so.
   */
  public static String upgrade(String sql) {
    List<Token> tokens = tokens(sql);
    SqlText text = new SqlText(sql);
    StringBuilder upgraded = new StringBuilder(sql);
    for (int name = tokens.size() - CLOSE - 1; name >= 0; name--) {
      Token close = tokens.get(name + CLOSE);
      if (tokens.get(name + 1).kind == LPAREN && close.image.equals(")")) {
        String added =
            switch (tokens.get(name).image.toUpperCase(Locale.ROOT).replaceAll("[\"`]", "")) {
              case "HOPPINGWINDOW" ->
                  isMultiple(tokens.get(name + SIZE), tokens.get(name + HOP)) ? "" : ", 0";
              case "SESSIONWINDOW" -> ", TRUE";
              default -> "";
            };
        upgraded.insert(text.offset(close.beginLine, close.beginColumn), added);
      }
    }
    return upgraded.toString();
  }

  /** None if the text is damaged, which is reported when the definition is loaded. */
  static List<Token> tokens(String sql) {
    try {
      return Planning.admitted(() -> Lexer.tokens(sql));
    } catch (SluiceException damaged) {
      return List.of();
    }
  }

  private static boolean isMultiple(Token size, Token hop) {
    Long whole = Longs.tryParse(size.image);
    Long part = Longs.tryParse(hop.image);
    return whole == null || part == null || part == 0 || whole % part == 0;
  }
}
