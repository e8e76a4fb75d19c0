package io.sluice.planner.parser;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.parser.generated.ParseException;
import io.sluice.planner.parser.generated.SluiceParser;
import io.sluice.planner.parser.generated.SluiceParserConstants;
import io.sluice.planner.parser.generated.Token;
import io.sluice.planner.statement.Secrets;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.statement.Statement;
import io.sluice.planner.types.SluiceConformance;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.runtime.CalciteContextException;

/** Parses one statement. */
public final class StatementParser {
  /** Beyond this, a list of what could have come next no longer helps. */
  private static final int MOST_ALTERNATIVES_SHOWN = 8;

  private static final Set<Integer> STATEMENT_STARTS =
      Set.of(
          SluiceParserConstants.SELECT,
          SluiceParserConstants.CREATE,
          SluiceParserConstants.INSERT,
          SluiceParserConstants.ALTER,
          SluiceParserConstants.DROP,
          SluiceParserConstants.SHOW);

  private StatementParser() {}

  public static Statement parse(String sql, long maxNesting) {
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
      // The parser looks ahead, and may give up at the operator before such a quote.
      Token found =
          tokens.stream()
              .filter(StatementParser::isLoneQuote)
              .findFirst()
              .orElse(e.currentToken == null ? parser.token : e.currentToken.next);
      throw SqlText.syntaxError(
          Lexer.position(found), explain(e, found, tokens, Secrets.mayBeIn(sql)));
    } catch (CalciteContextException e) {
      throw e.getPosLine() == 1 && isNotAStatement(e)
          ? SqlText.syntaxError(Lexer.position(tokens.get(0)), notAStatement())
          : SqlText.error(ErrorCode.SYNTAX_ERROR, e);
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

  private static boolean isNotAStatement(CalciteContextException error) {
    return error.getPosColumn() == 1
        && String.valueOf(error.getMessage()).contains("Non-query expression");
  }

  private static String notAStatement() {
    return "a statement starts with SELECT, WITH, VALUES, CREATE, ALTER, DROP, INSERT, ADVANCE,"
        + " SHOW, DESCRIBE, EXPLAIN, PAUSE, RESUME or CANCEL";
  }

  private static String explain(
      ParseException error, Token found, List<Token> tokens, boolean secret) {
    int index = tokens.contains(found) ? tokens.indexOf(found) : tokens.size() - 1;
    if (index == 0) {
      return notAStatement();
    }
    if (isLoneQuote(found)) {
      return "this quote is never closed";
    }
    if (error.currentToken != null && error.currentToken.kind == SluiceParserConstants.SEMICOLON) {
      return "send one statement at a time";
    }
    if (found.kind == SluiceParserConstants.HINT_BEG) {
      return "a hint goes right after SELECT, before STREAM, or right after a stream's name";
    }
    if (found.kind == SluiceParserConstants.UNNEST) {
      return "UNNEST stands in FROM, as in FROM s, UNNEST(items) AS item";
    }
    String problem =
        found.kind == SluiceParserConstants.EOF
            ? "the statement ends too soon"
            : "did not expect " + abbreviate(found, secret);
    Optional<String> advice =
        (secret ? Optional.<String>empty() : SyntaxAdvice.mistypedKeyword(tokens, index))
            .or(() -> SyntaxAdvice.at(tokens, index));
    if (advice.isPresent()) {
      return problem + "; " + advice.get();
    }
    Set<String> expected = new TreeSet<>();
    if (error.expectedTokenSequences != null) {
      for (int[] sequence : error.expectedTokenSequences) {
        expected.add(describe(sequence[0]));
      }
    }
    long open = openBrackets(tokens);
    if (open != 0) {
      return problem + (open > 0 ? "; a '(' is never closed" : "; a ')' has no '('");
    }
    if (STATEMENT_STARTS.contains(found.kind)
        && expected.contains(describe(SluiceParserConstants.SEMICOLON))) {
      return problem + "; if a new statement starts here, end the one before it with ';'";
    }
    if (expected.contains(describe(SluiceParserConstants.IDENTIFIER)) && isWord(found)) {
      return problem + "; to use a reserved word as a name, put it in double quotes";
    }
    return expected.isEmpty() || expected.size() > MOST_ALTERNATIVES_SHOWN
        ? problem
        : problem + "; expected " + String.join(" or ", expected);
  }

  private static boolean isLoneQuote(Token token) {
    return token.kind == SluiceParserConstants.QUOTE
        || token.kind == SluiceParserConstants.DOUBLE_QUOTE;
  }

  private static long openBrackets(List<Token> tokens) {
    return tokens.stream().filter(token -> token.kind == SluiceParserConstants.LPAREN).count()
        - tokens.stream().filter(token -> token.kind == SluiceParserConstants.RPAREN).count();
  }

  private static boolean isWord(Token token) {
    return token.kind != SluiceParserConstants.IDENTIFIER && token.image.matches("[A-Za-z_]+");
  }

  /** Quoted text may be a password. Near one, so may any word: a quote may have been left out. */
  private static String abbreviate(Token token, boolean secret) {
    if (secret && !token.image.matches("[(),;=]")) {
      return "this text";
    }
    return token.kind == SluiceParserConstants.QUOTED_STRING
            || token.kind == SluiceParserConstants.QUOTED_IDENTIFIER
        ? "quoted text"
        : "'" + token.image + "'";
  }

  private static String describe(int kind) {
    return switch (kind) {
      case SluiceParserConstants.EOF -> "the end";
      case SluiceParserConstants.IDENTIFIER -> "a name";
      case SluiceParserConstants.QUOTED_STRING -> "quoted text";
      case SluiceParserConstants.UNSIGNED_INTEGER_LITERAL -> "a whole number";
      default -> SluiceParserConstants.tokenImage[kind].replace('"', '\'');
    };
  }
}
