package io.sluice.planner.parser;

import static io.sluice.planner.parser.generated.SluiceParserConstants.DQID;
import static io.sluice.planner.parser.generated.SluiceParserConstants.EOF;
import static io.sluice.planner.parser.generated.SluiceParserConstants.IDENTIFIER;
import static io.sluice.planner.parser.generated.SluiceParserConstants.INSERT;
import static io.sluice.planner.parser.generated.SluiceParserConstants.UNIDIRECTIONAL;

import io.sluice.planner.limit.Planning;
import io.sluice.planner.limit.PlanningLimit;
import io.sluice.planner.parser.generated.SimpleCharStream;
import io.sluice.planner.parser.generated.SluiceParserTokenManager;
import io.sluice.planner.parser.generated.Token;
import io.sluice.planner.parser.generated.TokenMgrError;
import io.sluice.planner.statement.SqlText;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Reads all tokens before parsing starts, so that each can be judged by its neighbours. */
public final class Lexer {
  private static final int MOST_TOKENS_PER_TERM = 3;

  private Lexer() {}

  /** The tokens of the text, the last of which marks its end. */
  public static List<Token> tokens(String sql) {
    CharacterStream characters = new CharacterStream(sql);
    SluiceParserTokenManager lexer = new SluiceParserTokenManager(characters, DQID);
    List<Token> tokens = new ArrayList<>();
    try {
      Token token;
      do {
        Planning.check();
        token = lexer.getNextToken();
        // The word is a name, except where PatternTokens marks it.
        token.kind = token.kind == UNIDIRECTIONAL ? IDENTIFIER : token.kind;
        tokens.add(token);
        // The rows of an INSERT are not planned together.
        if (tokens.get(0).kind != INSERT) {
          PlanningLimit.TERMS.check(tokens.size() / MOST_TOKENS_PER_TERM);
        }
      } while (token.kind != EOF);
    } catch (TokenMgrError e) {
      throw SqlText.syntaxError(
          new SqlParserPos(characters.getBeginLine(), characters.getBeginColumn()),
          characters.GetImage().startsWith("/*")
              ? "this comment is never closed"
              : explainCharacter(sql, characters.getBeginLine(), characters.getBeginColumn()));
    }
    return tokens;
  }

  /** Text that was pasted from a page or a document has signs that only look like SQL's. */
  private static String explainCharacter(String sql, int line, int column) {
    int character =
        sql.lines()
            .skip(Math.max(0, line - 1))
            .limit(1)
            .flatMapToInt(String::chars)
            .skip(Math.max(0, column - 1))
            .findFirst()
            .orElse(0);
    return switch (Character.getType(character)) {
      case Character.INITIAL_QUOTE_PUNCTUATION, Character.FINAL_QUOTE_PUNCTUATION ->
          "this is a curly quote; text goes in straight single quotes, as in 'boiler'";
      case Character.SPACE_SEPARATOR, Character.FORMAT ->
          "here is the invisible character U+%04X; remove it, or type a plain space"
              .formatted(character);
      default -> "this character cannot stand here; text goes in single quotes";
    };
  }

  /** Gives the parser tokens that have been read already. */
  static SluiceParserTokenManager replay(List<Token> tokens) {
    return new SluiceParserTokenManager(new CharacterStream(""), DQID) {
      private int next;

      @Override
      public Token getNextToken() {
        Planning.check();
        if (next < tokens.size()) {
          return tokens.get(next++);
        }
        // The parser links tokens to each other, so looking past the end needs new ones.
        Token end = Token.newToken(EOF);
        end.kind = EOF;
        end.image = "";
        return end;
      }
    };
  }

  static SqlParserPos position(Token token) {
    return new SqlParserPos(Math.max(token.beginLine, 1), Math.max(token.beginColumn, 1));
  }

  /** Counts a tab as one column, so that a position tells where in the text a token is. */
  private static final class CharacterStream extends SimpleCharStream {
    CharacterStream(String sql) {
      super(new StringReader(sql), 1, 1, sql.length() + 2);
      setTabSize(1);
    }
  }
}
