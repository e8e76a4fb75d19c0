package io.sluice.planner.parser;

import static io.sluice.planner.parser.generated.SluiceParserConstants.*;
import static io.sluice.planner.parser.generated.SluiceParserConstants.ALL;
import static io.sluice.planner.parser.generated.SluiceParserConstants.BETWEEN;
import static io.sluice.planner.parser.generated.SluiceParserConstants.COMMENT_END;
import static io.sluice.planner.parser.generated.SluiceParserConstants.CONNECTION;
import static io.sluice.planner.parser.generated.SluiceParserConstants.DESCRIBE;
import static io.sluice.planner.parser.generated.SluiceParserConstants.DROP;
import static io.sluice.planner.parser.generated.SluiceParserConstants.FOR;
import static io.sluice.planner.parser.generated.SluiceParserConstants.IF;
import static io.sluice.planner.parser.generated.SluiceParserConstants.IS;
import static io.sluice.planner.parser.generated.SluiceParserConstants.MINUS;
import static io.sluice.planner.parser.generated.SluiceParserConstants.NOT;
import static io.sluice.planner.parser.generated.SluiceParserConstants.ON;
import static io.sluice.planner.parser.generated.SluiceParserConstants.PAUSE;
import static io.sluice.planner.parser.generated.SluiceParserConstants.PLUS;
import static io.sluice.planner.parser.generated.SluiceParserConstants.QUERY;
import static io.sluice.planner.parser.generated.SluiceParserConstants.RESUME;
import static io.sluice.planner.parser.generated.SluiceParserConstants.SCHEMA;
import static io.sluice.planner.parser.generated.SluiceParserConstants.SHOW;
import static io.sluice.planner.parser.generated.SluiceParserConstants.SINK;
import static io.sluice.planner.parser.generated.SluiceParserConstants.VIEW;

import com.google.common.base.Suppliers;
import io.sluice.core.spi.ErrorCode;
import io.sluice.planner.parser.generated.SluiceParser;
import io.sluice.planner.parser.generated.Token;
import io.sluice.planner.statement.SqlText;
import java.io.StringReader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.calcite.sql.parser.SqlAbstractParserImpl;

/**
 * Turns a reserved word into a name wherever it cannot be a keyword. SQL reserves many words that
 * are the natural names of sensor fields, such as {@code value}, {@code count} and {@code end}.
 */
final class WordClassifier {
  /** Reserved for what Sluice does not have, or keywords only where a statement begins. */
  private static final Set<String> ALWAYS_NAMES =
      words(
          """
          USER START RESULT METHOD LANGUAGE OPEN CLOSE SYSTEM MODULE MEMBER CONDITION FUNCTION GLOBAL
          NEW OLD SIGNAL CALL CHECK COLUMN COMMIT CONNECT DISCONNECT CYCLE DEC DYNAMIC EXTERNAL FREE
          GET HOLD IDENTITY INDICATOR MATCHES OUT PARAMETER PERIOD PORTION REF REFERENCES RELEASE RESET
          RETURN SCOPE SEARCH SEEK STATIC TRIGGER TRANSLATION UPDATE DELETE UUID VARIANT DATETIME LARGE SQL
          CORR COVAR_POP COVAR_SAMP REGR_COUNT REGR_SXX REGR_SYY REGR_SLOPE REGR_INTERCEPT DATE_DIFF
          """);

  /** Keywords only as the name of a function. */
  private static final Set<String> FUNCTION_NAMES =
      words(
          """
          COUNT SUM AVG MIN MAX ABS POWER POSITION RANK FLOOR CEIL CEILING LOWER UPPER EXP LN MOD LAG
          LEAD ELEMENT COLLECT MATCH_NUMBER CLASSIFIER PERCENT_RANK TRIM
          """);

  /** Keywords only before a literal. */
  private static final Set<String> LITERAL_TYPES = words("TIMESTAMP DATE TIME");

  private static final Set<Integer> COMMANDS = Set.of(UPDATE, DELETE, COMMIT, START, RELEASE);

  private static final Set<String> TIME_UNITS = words("YEAR MONTH DAY HOUR MINUTE SECOND");
  private static final Set<String> UNIT_FIRST = words("EXTRACT TIMESTAMPADD TIMESTAMPDIFF");
  private static final Set<String> CASTS = words("CAST TRY_CAST SAFE_CAST");

  /** Cast targets that Calcite parses, because their length or qualifier matters. */
  private static final Set<String> CALCITE_TYPES =
      words("CHAR CHARACTER VARCHAR BINARY VARBINARY INTERVAL ROW");

  /** Keywords that an operand or a name follows. Any other word ends an operand. */
  private static final Set<String> BEFORE_OPERAND =
      words(
          """
          SELECT STREAM ISTREAM RSTREAM IRSTREAM DISTINCT ALL FROM WHERE BY HAVING ON AS AND OR NOT CASE WITH WHEN THEN ELSE BETWEEN
          LIKE ILIKE RLIKE IN FOR JOIN TABLE INTO KEY VALUE QUALIFY MEASURES DEFINE
          """);

  /** Never names, since they may begin an operand or be one. */
  private static final Set<String> RESERVED =
      words(
          """
          SELECT STREAM ISTREAM RSTREAM IRSTREAM DISTINCT ALL FROM WHERE AS AND OR NOT CASE WHEN THEN ELSE WITH NULL TRUE FALSE
          """);

  /** The keywords that may follow an operand or a name. */
  private static final Set<String> AFTER_OPERAND =
      words(
          """
          FROM AS AND OR NOT IS IN BETWEEN LIKE ILIKE RLIKE SIMILAR WHEN THEN ELSE END WHERE GROUP ORDER HAVING LIMIT OFFSET FETCH
          WINDOW QUALIFY JOIN LEFT RIGHT FULL INNER CROSS NATURAL ON USING UNION EXCEPT INTERSECT ASC DESC NULLS ROWS RANGE WITH
          AT TO FOR VALUES MEASURES MATCH_RECOGNIZE SET ADD CASCADE PARTITION
          """);

  /** The keywords that may stand where an operand does, and before a name. */
  private static final Set<String> BEFORE_NAME =
      words("TABLE INTERVAL RUNNING FINAL LATERAL OF RECURSIVE VALUES MEASURE SPECIFIC");

  private static final Supplier<SqlAbstractParserImpl.Metadata> GRAMMAR =
      Suppliers.memoize(() -> new SluiceParser(new StringReader("")).getMetadata());

  private static final Pattern SIGN_AFTER_OPERAND = Pattern.compile("[-+*/%=<>!|&^,;.#)\\[\\]}:]+");

  private static final Pattern WORD = Pattern.compile("[A-Za-z_][A-Za-z_0-9]*");
  private static final Set<Integer> OPERAND_ENDS =
      Set.of(
          IDENTIFIER,
          QUOTED_IDENTIFIER,
          BACK_QUOTED_IDENTIFIER,
          QUOTED_STRING,
          BINARY_STRING_LITERAL,
          PREFIXED_STRING_LITERAL,
          UNICODE_STRING_LITERAL,
          C_STYLE_ESCAPED_STRING_LITERAL,
          UNSIGNED_INTEGER_LITERAL,
          DECIMAL_NUMERIC_LITERAL,
          APPROX_NUMERIC_LITERAL,
          RPAREN,
          RBRACKET,
          RBRACE,
          HOOK);

  private final List<Token> tokens;

  /** For each open bracket, the word before it; for each open CASE, that word. */
  private final Deque<String> open = new ArrayDeque<>();

  /**
   * While at least this many brackets are open, every word is a name: a column list, type or
   * period.
   */
  private int namesOnlyDepth = Integer.MAX_VALUE;

  /**
   * How many brackets are open around the expression of a computed column or a DEFAULT, while one
   * is read.
   */
  private int computedDepth = -1;

  /** Whether the query or the values of a CREATE or an INSERT have begun. */
  private boolean pastNameLists;

  private WordClassifier(List<Token> tokens) {
    this.tokens = tokens;
  }

  static void classify(List<Token> tokens, long maxNesting) {
    WordClassifier classifier = new WordClassifier(tokens);
    for (int index = 0; index < tokens.size(); index++) {
      classifier.classify(index);
      if (classifier.open.size() > maxNesting) {
        throw SqlText.error(
            ErrorCode.LIMIT_EXCEEDED,
            Lexer.position(tokens.get(index)),
            "the SQL is nested deeper than " + maxNesting + " levels (--max-sql-nesting)");
      }
    }
  }

  /** Whether the token is a word that is never a name, between tokens that fit one. */
  static boolean looksLikeName(List<Token> tokens, int index) {
    WordClassifier words = new WordClassifier(tokens);
    return RESERVED.contains(words.word(index))
        && words.kind(index) != IDENTIFIER
        && !words.word(index).matches("NULL|TRUE|FALSE")
        && index > 0
        && words.standsForName(index);
  }

  private void classify(int index) {
    Token token = tokens.get(index);
    if (beginsComputedColumn(index) || beginsDefault(index)) {
      computedDepth = open.size();
      namesOnlyDepth = Integer.MAX_VALUE;
    } else if (WORD.matcher(token.image).matches() && isName(index)) {
      token.kind = IDENTIFIER;
    }
    pastNameLists |=
        open.isEmpty() && (token.kind == AS || token.kind == VALUES || token.kind == SELECT);
    switch (token.kind) {
      case BACKTICK_NAME -> token.kind = BACK_QUOTED_IDENTIFIER;
      case LAMBDA -> token.kind = DOT;
      case CASE -> open.push("CASE");
      case STAR -> {
        // The grammar takes a star only as the one argument of a call.
        if (kind(index - 1) == COMMA && enclosingCall().matches("HAD_CHANGED|CHANGED_COLS")) {
          token.kind = IDENTIFIER;
        }
      }
      case COMMA -> {
        if (enclosingCall().equals("EXT_TIMED") && kind(index + 1) != INTERVAL) {
          namesOnlyDepth = open.size();
        }
        if (open.size() == computedDepth) {
          namesOnlyDepth = computedDepth;
          computedDepth = -1;
        }
      }
      case ADD, SET -> {
        if (kind(0) == ALTER && index > 2 && kind(index - 1) != EXISTS && computedDepth < 0) {
          namesOnlyDepth = 0;
        }
      }
      case LPAREN, LBRACKET, LBRACE_FN, LBRACE_D, LBRACE_T, LBRACE_TS, LBRACE -> {
        pastNameLists |= verb() == INSERT && open.isEmpty() && beginsQuery(index + 1);
        if (open.isEmpty() && startsNameList(index)) {
          namesOnlyDepth = 1;
        }
        open.push(word(index - 1) + "(");
        if (kind(index - 2) == HASH
            && word(index - 1).startsWith("TIME")
            && kind(index + 1) != INTERVAL) {
          namesOnlyDepth = open.size();
        }
      }
      case RPAREN, RBRACKET, RBRACE, END -> {
        open.poll();
        computedDepth = open.size() < computedDepth ? -1 : computedDepth;
        if (open.size() < namesOnlyDepth) {
          namesOnlyDepth = Integer.MAX_VALUE;
        }
      }
      case AS -> {
        if (CASTS.contains(enclosingCall()) && !CALCITE_TYPES.contains(word(index + 1))) {
          namesOnlyDepth = open.size();
        }
      }
      default -> {}
    }
  }

  /** Whether it is the AS after the name of a column, in a CREATE or after ALTER's ADD. */
  private boolean beginsComputedColumn(int index) {
    int before = kind(index - 2);
    return kind(index) == AS
        && open.size() == namesOnlyDepth
        && (kind(0) == ALTER
            ? open.isEmpty() && kind(index - 1) != COLUMN && (before == ADD || before == COLUMN)
            : kind(0) == CREATE && !pastNameLists && (before == LPAREN || before == COMMA));
  }

  /** Whether it is the DEFAULT after the type of a table's column. */
  private boolean beginsDefault(int index) {
    return kind(index) == DEFAULT_
        && (kind(0) == ALTER || (kind(0) == CREATE && !pastNameLists))
        && kind(kind(1) == OR ? 3 : 1) == TABLE
        && open.size() >= namesOnlyDepth
        && !word(index - 1).matches("[(,=]|ADD|COLUMN|EXISTS");
  }

  /** Whether the word begins a statement or an action of a MERGE, or ends FOR UPDATE. */
  private boolean isCommand(int index) {
    return (COMMANDS.contains(kind(index)) && index == (kind(0) == EXPLAIN ? 1 : 0))
        || (open.isEmpty()
            && ((verb() == MERGE && kind(index - 1) == THEN)
                || (kind(index - 1) == FOR && kind(index) == UPDATE)));
  }

  private boolean isName(int index) {
    String word = word(index);
    if (isCommand(index)) {
      return false;
    }
    if (kind(0) == ALTER && kind(index - 1) == ADD && word.equals("COLUMN")) {
      return false;
    }
    if (open.size() >= namesOnlyDepth) {
      return !(word.equals("FORMAT") && CASTS.contains(enclosingCall()));
    }
    if (kind(index - 1) == DOT || kind(index - 1) == HASH || ALWAYS_NAMES.contains(word)) {
      return true;
    }
    if (FUNCTION_NAMES.contains(word)) {
      return kind(index + 1) != LPAREN || namesStream(index);
    }
    if (LITERAL_TYPES.contains(word)) {
      return kind(index + 1) != QUOTED_STRING && kind(index - 1) != WITH && kind(index + 1) != ZONE;
    }
    if (TIME_UNITS.contains(word)) {
      return namesObject(index) || !isTimeUnit(index);
    }
    return switch (word) {
      case "PREV" -> !open.contains("MATCH_RECOGNIZE(") || kind(index + 1) != LPAREN;
      case "FINAL", "ILIKE", "RLIKE" -> standsForName(index);
      case "VALUES" -> (index > 0 && standsForName(index)) || callsValues(index);
      case "END" -> !closesCase(index) && !(kind(0) == ADVANCE && kind(index - 1) == TO);
      case "VALUE" ->
          kind(index - 1) != JSON
              && !(enclosingCall().startsWith("JSON_OBJECT") && endsOperand(index - 1));
      default ->
          kind(index) != IDENTIFIER
              && index > 0
              && !RESERVED.contains(word)
              && standsForName(index)
              && GRAMMAR.get().isReservedWord(word);
    };
  }

  /** Whether it is eKuiper's {@code values(object)}, as a column or as an argument. */
  private boolean callsValues(int index) {
    boolean firstArgument =
        kind(index - 1) == LPAREN
            && (kind(index - 2) == IDENTIFIER || word(index - 2).matches("CARDINALITY|UNNEST"))
            && kind(index - 3) != INTO
            && kind(index - 3) != DOT;
    return kind(index + 1) == LPAREN
        && (firstArgument || word(index - 1).matches(",|SELECT|STREAM"));
  }

  /** Whether the word stands where an operand or a name does, and what follows it fits one. */
  private boolean standsForName(int index) {
    if (namesObject(index)) {
      return true;
    }
    if (endsOperand(index - 1) || kind(index - 1) == COMMENT_END || beginsConstruct(index)) {
      return false;
    }
    boolean wholeColumn =
        word(index - 1).matches(",|SELECT|STREAM") && word(index + 2).matches(",|FROM");
    return followsOperand(index + 1)
        || (kind(index + 1) == IDENTIFIER && (wholeColumn || !BEFORE_NAME.contains(word(index))));
  }

  /** Whether it is a keyword that may be followed by a token which also follows operands. */
  private boolean beginsConstruct(int index) {
    int before = kind(index - 1);
    boolean signed = kind(index + 1) == MINUS || kind(index + 1) == PLUS;
    return switch (word(index)) {
      case "ARRAY", "MULTISET" -> kind(index + 1) == LBRACKET;
      case "BOTH", "LEADING", "TRAILING" -> before == LPAREN && enclosingCall().equals("TRIM");
      case "ROWS", "RANGE" -> before == LPAREN && enclosingCall().matches("OVER|AS");
      case "MEASURES" -> before == LPAREN && enclosingCall().equals("MATCH_RECOGNIZE");
      case "SYMMETRIC", "ASYMMETRIC" -> before == BETWEEN;
      case "SYSTEM_TIME" -> before == FOR;
      case "SET" -> before == UPDATE && kind(index - 2) == THEN;
      case "TABLE" -> before == TRUNCATE;
      case "OF" -> before == UPDATE || kind(index - 2) == SYSTEM_TIME;
      case "INTERVAL" ->
          signed
              && (kind(index + 2) == QUOTED_STRING
                  || word(index + 3).matches("(YEAR|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND)S?"));
      case "VALUES" ->
          signed
              && (before == ALL
                  || (before == LPAREN && enclosingCall().matches("FROM|JOIN|IN|AS")));
      case "IN", "BETWEEN", "LIKE", "ILIKE", "RLIKE", "SIMILAR" ->
          before == NOT && endsOperand(index - 2);
      case "UNKNOWN", "EMPTY" ->
          (before == NOT && kind(index - 2) == IS)
              || (enclosingCall().startsWith("JSON_") && (before == ON || kind(index + 1) == ON));
      case "EXISTS" -> kind(index - 2) == IF;
      case "DEFAULT" -> enclosingCall().startsWith("JSON_") && before != LPAREN;
      default ->
          (before == AS && CASTS.contains(enclosingCall()))
              || (before == COMMA && enclosingCall().equals("CONVERT"))
              || (enclosingCall().equals("WEEK")
                  && word(index).endsWith("DAY")
                  && kind(index - 3) == LPAREN);
    };
  }

  /** A keyword counts only if it is no name in its turn, as in {@code TABLE window,}. */
  private boolean followsOperand(int index) {
    if (WORD.matcher(word(index)).matches()) {
      return AFTER_OPERAND.contains(word(index))
          && (word(index).matches("END|ASC|DESC|CASCADE")
              || !Set.of(COMMA, RPAREN, EOF).contains(kind(index + 1)));
    }
    return kind(index) == EOF || SIGN_AFTER_OPERAND.matcher(word(index)).matches();
  }

  /**
   * Whether it is the name after the first words of a statement such as CREATE VIEW or DROP STREAM.
   */
  private boolean namesObject(int index) {
    return !pastNameLists
        && open.isEmpty()
        && Set.of(CREATE, DROP, ALTER, SHOW, DESCRIBE, INSERT, PAUSE, RESUME).contains(kind(0))
        && Set.of(STREAM, TABLE, VIEW, SINK, SUBSCRIPTION, QUERY, CONNECTION, SCHEMA, EXISTS, INTO)
            .contains(kind(index - 1))
        && (kind(index + 1) == LPAREN
            ? kind(0) == CREATE || (kind(index) != SET && kind(index) != VALUES)
            : followsOperand(index + 1));
  }

  private boolean isTimeUnit(int index) {
    return endsOperand(index - 1)
        || (kind(index + 1) == LPAREN && !namesStream(index) && kind(index) != DAY)
        || (kind(index - 1) == LPAREN && UNIT_FIRST.contains(enclosingCall()));
  }

  private boolean closesCase(int index) {
    return "CASE".equals(open.peek()) && endsOperand(index - 1);
  }

  /**
   * Whether the word is the name in {@code CREATE STREAM power (}, {@code FROM power(} or the like.
   */
  private boolean namesStream(int index) {
    int before = kind(index - 1);
    return before == INTO
        || before == JOIN
        || (before == FROM
            && !enclosingCall().matches("EXTRACT|SUBSTRING|TRIM|OVERLAY")
            && kind(index - 2) != DISTINCT)
        || (kind(0) == CREATE
            && kind(index - 2) != SELECT
            && (before == STREAM || before == TABLE || before == EXISTS));
  }

  /** Whether an outermost bracket opens the columns or options of a CREATE or an INSERT. */
  private boolean startsNameList(int index) {
    return verb() == MERGE
        ? kind(index - 1) == INSERT
        : (kind(0) == CREATE || verb() == INSERT) && !pastNameLists;
  }

  /** A list of columns may begin with one that is called select. */
  private boolean beginsQuery(int index) {
    return kind(index) == LPAREN
        || (Set.of(SELECT, WITH, VALUES).contains(kind(index))
            && kind(index + 1) != COMMA
            && kind(index + 1) != RPAREN);
  }

  /** The first word of the statement, or of the one that it explains. */
  private int verb() {
    return kind(kind(0) == EXPLAIN ? 1 : 0);
  }

  /** Whether it is a keyword of a statement that writes, which a name follows. */
  private boolean precedesWrittenName(int index) {
    return switch (kind(index)) {
      case UPDATE -> true;
      case SET -> verb() == UPDATE || verb() == MERGE;
      case USING -> verb() == MERGE;
      case TRUNCATE, ACKNOWLEDGE -> index == 0;
      default -> false;
    };
  }

  private boolean endsOperand(int index) {
    String word = word(index);
    return OPERAND_ENDS.contains(kind(index))
        || (WORD.matcher(word).matches()
            && !precedesWrittenName(index)
            && (!BEFORE_OPERAND.contains(word)
                || (word.equals("KEY") && !enclosingCall().startsWith("JSON_OBJECT"))));
  }

  private String enclosingCall() {
    String innermost = open.peek();
    return innermost != null && innermost.endsWith("(")
        ? innermost.substring(0, innermost.length() - 1)
        : "";
  }

  private int kind(int index) {
    return index >= 0 && index < tokens.size() ? tokens.get(index).kind : EOF;
  }

  private String word(int index) {
    return kind(index) == EOF ? "" : tokens.get(index).image.toUpperCase(Locale.ROOT);
  }

  private static Set<String> words(String text) {
    return Set.of(text.strip().split("\\s+"));
  }
}
