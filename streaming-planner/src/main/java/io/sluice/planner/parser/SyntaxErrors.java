package io.sluice.planner.parser;

import static io.sluice.planner.parser.generated.SluiceParserConstants.*;
import static org.apache.calcite.util.Static.RESOURCE;

import io.sluice.core.spi.SluiceException;
import io.sluice.planner.parser.generated.ParseException;
import io.sluice.planner.parser.generated.Token;
import io.sluice.planner.statement.CalciteErrors;
import io.sluice.planner.statement.SqlText;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.runtime.CalciteContextException;

/** Turns the parser's failures into errors that give the place and say what to write there. */
final class SyntaxErrors {
  private static final Set<Integer> STATEMENT_STARTS =
      Set.of(SELECT, CREATE, INSERT, MERGE, ALTER, DROP, SHOW);

  /** A statement that begins otherwise and is no query has been read as a bare value. */
  private static final Set<Integer> QUERY_HOLDERS =
      Set.of(SELECT, WITH, VALUES, CREATE, EXPLAIN, INSERT, UPDATE, DELETE, MERGE);

  private final List<Token> tokens;
  private final boolean secret;

  SyntaxErrors(List<Token> tokens, boolean secret) {
    this.tokens = tokens;
    this.secret = secret;
  }

  SluiceException unexpectedToken(ParseException error, Token lastRead) {
    // The parser looks ahead, and may give up at the operator before such a quote.
    Token found =
        tokens.stream()
            .filter(SyntaxErrors::isLoneQuote)
            .findFirst()
            .orElse(error.currentToken == null ? lastRead : error.currentToken.next);
    int stop = tokens.contains(found) ? tokens.indexOf(found) : tokens.size() - 1;
    Expectation expected = Expectation.of(error, tokens, stop);
    return knownCause(stop)
        .or(() -> knownCause(expected.index()))
        .orElseGet(() -> at(expected.index(), problem(expected.index()) + "; " + advice(expected)));
  }

  SluiceException refusedConstruct(CalciteContextException error) {
    String problem = CalciteErrors.problemOf(error);
    return CalciteErrors.is(problem, RESOURCE.illegalNonQueryExpression())
            && !QUERY_HOLDERS.contains(tokens.get(0).kind)
        ? at(0, notAStatement())
        : SqlText.syntaxError(CalciteErrors.positionOf(error), GrammarRefusals.restate(problem));
  }

  private Optional<SluiceException> knownCause(int index) {
    return misplaced(index)
        .or(() -> slip(index).map(advice -> problem(index) + "; " + advice + quoting(index, false)))
        .map(message -> at(index, message));
  }

  private Optional<String> misplaced(int index) {
    Token found = tokens.get(index);
    if (index == 0) {
      return Optional.of(notAStatement());
    }
    if (isLoneQuote(found)) {
      return Optional.of("this quote is never closed");
    }
    if (tokens.get(index - 1).kind == SEMICOLON) {
      return Optional.of("send one statement at a time");
    }
    return switch (found.kind) {
      case HINT_BEG ->
          Optional.of(
              "a hint goes right after SELECT, before STREAM, or right after a stream's name");
      case UNNEST -> Optional.of("UNNEST stands in FROM, as in FROM s, UNNEST(items) AS item");
      default -> Optional.empty();
    };
  }

  /** Some commands are no reserved words: only the word after them tells them from a name. */
  private String notAStatement() {
    return switch (tokens.get(0).kind) {
      case ADVANCE ->
          "write ADVANCE STREAM name TO, and then a time or END; or ADVANCE CLOCK BY an interval";
      case ACKNOWLEDGE -> "write ACKNOWLEDGE, the name of a subscription, TO and a position";
      case BACKUP -> "write BACKUP TO and a directory inside --files-dir, as in BACKUP TO 'monday'";
      case PAUSE -> "write PAUSE QUERY and the name of a standing query";
      case RESUME -> "write RESUME QUERY and the name of a standing query";
      case CANCEL -> "write CANCEL QUERY and an id from SHOW QUERIES, as in CANCEL QUERY '7'";
      default ->
          "a statement starts with SELECT, WITH, VALUES, CREATE, ALTER, DROP, INSERT, UPDATE,"
              + " DELETE, MERGE, TRUNCATE, BEGIN, COMMIT, ROLLBACK, ACKNOWLEDGE, ADVANCE,"
              + " SHOW, DESCRIBE, EXPLAIN, PAUSE, RESUME, CANCEL or BACKUP";
    };
  }

  private Optional<String> slip(int index) {
    return (secret ? Optional.<String>empty() : SyntaxAdvice.mistypedKeyword(tokens, index))
        .or(() -> SyntaxAdvice.at(tokens, index));
  }

  private String advice(Expectation expected) {
    Token found = tokens.get(expected.index());
    long open = count(LPAREN) - count(RPAREN);
    if (open != 0) {
      return open > 0 ? "a '(' is never closed" : "a ')' has no '('";
    }
    if (STATEMENT_STARTS.contains(found.kind) && expected.has(SEMICOLON)) {
      return "if a new statement starts here, end the one before it with ';'";
    }
    if (lacksType(expected)) {
      return "a type follows each column's name, as in (device STRING, temp FLOAT)";
    }
    if (expected.kinds().isEmpty()) {
      return "docs/sql.md has the syntax";
    }
    return "expected " + expected.inWords() + quoting(expected.index(), expected.has(IDENTIFIER));
  }

  /** Advice, if a reserved word at the error or just before it may be meant as a name. */
  private String quoting(int index, boolean expectsName) {
    Token found = tokens.get(index);
    boolean inPlaceOfName =
        expectsName && found.kind != IDENTIFIER && found.image.matches("[A-Za-z_]+");
    return inPlaceOfName
            || WordClassifier.looksLikeName(tokens, index)
            || (index > 0 && found.kind != EOF && WordClassifier.looksLikeName(tokens, index - 1))
        ? "; to use a reserved word as a name, put it in double quotes"
        : "";
  }

  /** To the grammar, a type is one more name. */
  private boolean lacksType(Expectation expected) {
    int index = expected.index();
    return tokens.get(0).kind == CREATE
        && expected.isOnlyName()
        && index > 2
        && tokens.get(index - 1).kind == IDENTIFIER
        && Set.of(LPAREN, COMMA).contains(tokens.get(index - 2).kind);
  }

  /** Quoted text may be a password. Near one, so may any word: a quote may have been left out. */
  private String problem(int index) {
    Token found = tokens.get(index);
    if (found.kind == EOF) {
      return "the statement ends too soon";
    }
    if (secret && !found.image.matches("[(),;=]")) {
      return "did not expect this text";
    }
    return found.kind == QUOTED_STRING || found.kind == QUOTED_IDENTIFIER
        ? "did not expect quoted text"
        : "did not expect '" + found.image + "'";
  }

  private SluiceException at(int index, String message) {
    return SqlText.syntaxError(Lexer.position(tokens.get(index)), message);
  }

  private long count(int kind) {
    return tokens.stream().filter(token -> token.kind == kind).count();
  }

  private static boolean isLoneQuote(Token token) {
    return token.kind == QUOTE || token.kind == DOUBLE_QUOTE;
  }
}
