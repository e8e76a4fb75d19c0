package io.sluice.planner.parser;

import static io.sluice.planner.parser.generated.SluiceParserConstants.ARRAY;
import static io.sluice.planner.parser.generated.SluiceParserConstants.LBRACKET;
import static io.sluice.planner.parser.generated.SluiceParserConstants.MINUS;
import static io.sluice.planner.parser.generated.SluiceParserConstants.MULTISET;
import static io.sluice.planner.parser.generated.SluiceParserConstants.RBRACKET;

import io.sluice.core.spi.SluiceException;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.parser.generated.ParseException;
import io.sluice.planner.parser.generated.SluiceParser;
import io.sluice.planner.parser.generated.Token;
import io.sluice.planner.statement.QuerySyntax;
import io.sluice.planner.statement.Secrets;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.statement.Statement;
import io.sluice.planner.types.SluiceConformance;
import java.util.List;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.runtime.CalciteContextException;

/** Parses one statement. */
public final class StatementParser {
  /** The tokens and the tree of so many take as much memory as planning does for a term. */
  private static final int CHARACTERS_PER_TERM = 8;

  private StatementParser() {}

  public static Statement parse(String sql, long maxNesting) {
    List<Token> tokens = tokens(sql, maxNesting);
    if (Planning.isOfNewStatement()) {
      refuseIndexesBelowOne(tokens);
    }
    return parse(sql, tokens);
  }

  /** The query of a derived stream or a plain view, which was admitted when that was made. */
  public static QuerySyntax storedQuery(String sql) {
    return ((Statement.Query) parse(sql, tokens(sql, Long.MAX_VALUE))).query();
  }

  private static List<Token> tokens(String sql, long maxNesting) {
    Planning.reserve(sql.length() / CHARACTERS_PER_TERM);
    List<Token> tokens = DialectTokens.normalize(Lexer.tokens(sql));
    WordClassifier.classify(tokens, maxNesting);
    PatternTokens.mark(tokens);
    return tokens;
  }

  /** Other languages give the first element for 0 and the last for -1. Here both would be NULL. */
  private static void refuseIndexesBelowOne(List<Token> tokens) {
    for (int open = 1; open + 3 < tokens.size(); open++) {
      int before = tokens.get(open - 1).kind;
      if (tokens.get(open).kind == LBRACKET && before != ARRAY && before != MULTISET) {
        int number = tokens.get(open + 1).kind == MINUS ? open + 2 : open + 1;
        if (tokens.get(number).image.matches(number == open + 1 ? "0+" : "\\d+")
            && tokens.get(number + 1).kind == RBRACKET
            && !(number == open + 1
                && PatternTokens.mayBeTag(tokens, tokens.get(open - 1).image))) {
          throw SqlText.invalid(
              Lexer.position(tokens.get(open + 1)),
              "arrays start at 1, so this index holds no element; the first is a[1], and the last"
                  + " a[CARDINALITY(a)]");
        }
      }
    }
  }

  private static Statement parse(String sql, List<Token> tokens) {

    SluiceParser parser = new SluiceParser(Lexer.replay(tokens));
    parser.setQuotedCasing(Casing.UNCHANGED);
    parser.setUnquotedCasing(Casing.UNCHANGED);
    parser.setIdentifierMaxLength(Integer.MAX_VALUE);
    parser.setConformance(SluiceConformance.INSTANCE);
    try {
      return parser.SluiceStatement(new SqlText(sql));
    } catch (ParseException e) {
      throw new SyntaxErrors(tokens, Secrets.mayBeIn(sql)).unexpectedToken(e, parser.token);
    } catch (CalciteContextException e) {
      throw new SyntaxErrors(tokens, Secrets.mayBeIn(sql)).refusedConstruct(e);
    } catch (SluiceException e) {
      throw e;
    } catch (RuntimeException | AssertionError e) {
      // Calcite's grammar leaves some malformed literals and operator sequences to its helpers.
      throw SqlText.syntaxError(
          Lexer.position(parser.token),
          "the text that ends here is malformed"
              + (Secrets.mayBeIn(sql) ? "" : " (" + e.getMessage() + ")"));
    }
  }
}
