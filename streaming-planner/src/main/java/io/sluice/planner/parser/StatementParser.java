package io.sluice.planner.parser;

import io.sluice.core.spi.SluiceException;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.parser.generated.ParseException;
import io.sluice.planner.parser.generated.SluiceParser;
import io.sluice.planner.parser.generated.Token;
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
    Planning.reserve(sql.length() / CHARACTERS_PER_TERM);
    List<Token> tokens = DialectTokens.normalize(Lexer.tokens(sql));
    WordClassifier.classify(tokens, maxNesting);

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
