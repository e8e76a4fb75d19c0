package io.sluice.planner.parser;

import static io.sluice.planner.parser.generated.SluiceParserConstants.BACK_QUOTED_IDENTIFIER;
import static io.sluice.planner.parser.generated.SluiceParserConstants.IDENTIFIER;
import static io.sluice.planner.parser.generated.SluiceParserConstants.QUOTED_IDENTIFIER;
import static io.sluice.planner.parser.generated.SluiceParserConstants.QUOTED_STRING;
import static io.sluice.planner.parser.generated.SluiceParserConstants.SELECT;
import static io.sluice.planner.parser.generated.SluiceParserConstants.STREAM;
import static io.sluice.planner.parser.generated.SluiceParserConstants.UNSIGNED_INTEGER_LITERAL;

import io.sluice.core.text.Spelling;
import io.sluice.planner.parser.generated.Token;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Knows the usual slips and the habits of other dialects, and what to write in their place. */
final class SyntaxAdvice {
  private record Rule(Pattern shape, String advice) {
    Rule(String shape, String advice) {
      this(Pattern.compile(shape), advice);
    }
  }

  /** How many tokens on each side of the error a rule sees. */
  private static final int REACH = 10;

  private static final String CREATE = "^START CREATE (OR REPLACE )?";
  private static final String KINDS =
      "STREAM, TABLE, MATERIALIZED VIEW, SINK, QUERY, SUBSCRIPTION, CONNECTION, PROTOBUF SCHEMA"
          + " or AVRO SCHEMA";

  /** Over the text that {@link #shape} gives. The first that is found in it counts. */
  private static final List<Rule> RULES =
      List.of(
          new Rule("@ = =|= @ =", "to compare, write a single ="),
          new Rule("@ & &|& @ &", "write AND"),
          new Rule("@ =>", "to compare, write >="),
          new Rule(
              " WITH \\( [^)@]*= \\S+ @ (?!\\S+ = )[^ ]",
              "put the whole value in single quotes, as in RETAIN='1d'"),
          new Rule(" ([=<>]+|IN|EXISTS) @ SELECT ", "a query inside another goes in brackets"),
          new Rule("@ : :| CAST \\( [^@]*@ , ['\"] \\)", "write CAST(value AS type)"),
          new Rule(
              " EXTRACT \\( [^@(]*@ [).]",
              "write EXTRACT(unit FROM time); an object's fields are read as in object.name"),
          new Rule(" LAST_VALUE \\( \\* @ ,", "for the last event write LAST_VALUE(*)"),
          new Rule(
              " RETAIN @ - (UNION|INTERSECTION) ",
              "several data windows always hold only the events that all of them hold"),
          new Rule(" ASOF @ LEFT ", "write LEFT ASOF JOIN"),
          new Rule(
              " MATCH_CONDITION [^@]*@ (USING |WHERE |;? ?$)",
              "ON follows MATCH_CONDITION, as in ON a.id = b.id or ON TRUE"),
          new Rule(" TOP @ 0", "in place of TOP, end the query with LIMIT"),
          new Rule(" EMIT @ CHANGES", "in place of EMIT CHANGES, write SELECT STREAM"),
          new Rule(" (FROM|DISTINCT|\\*) @ I?R?STREAM ", "it goes right after SELECT"),
          new Rule("( SELECT| I?R?STREAM) @ FROM", "before it, name the columns or write *"),
          new Rule(" , @ (FROM|WHERE|HAVING|LIMIT|\\w+ BY|\\)) ", "remove the comma before it"),
          new Rule(
              " WINDOW (TUMBLING|HOPPING|SESSION) @",
              "write a window as in GROUP BY TUMBLINGWINDOW(ss, 10); docs/windows.md has all"),
          new Rule(" INTERVAL ' @", "a unit follows the quotes, as in INTERVAL '10' SECOND"),
          new Rule(" [(,] @ ' =", "a key takes no quotes, as in WITH (TYPE='kafka')"),
          new Rule(
              "^START SHOW @",
              "SHOW takes STREAMS, TABLES, VIEWS, SINKS, QUERIES, SUBSCRIPTIONS, CONNECTIONS,"
                  + " SCHEMAS or CREATE, and DESCRIBE lists columns"),
          new Rule(
              "^START ALTER TABLE [^@]*@ (DROP|ALTER|RENAME|MODIFY|SET) ",
              "ALTER TABLE can only ADD COLUMN"),
          new Rule(
              "@ ON (CONFLICT|DUPLICATE) |^START (UPSERT|REPLACE) @? ?INTO ",
              "to insert or update, write MERGE"),
          new Rule(
              "^START MERGE INTO .*@ (KEY|\\() ",
              "write MERGE INTO name USING source ON condition WHEN ..."),
          new Rule(
              "^START (UPDATE|DELETE) [^@]*@ (FROM|USING|JOIN) ",
              "to read another table, write a subquery or MERGE"),
          new Rule(
              " MATCHED @ BY SOURCE ",
              "there is no BY SOURCE; write a DELETE or UPDATE with WHERE NOT EXISTS (...)"),
          new Rule(
              "@ RETURNING ", "there is no RETURNING; SELECT the rows in the same transaction"),
          new Rule(CREATE + "@", "CREATE takes " + KINDS),
          new Rule("^START DROP @", "DROP takes " + KINDS),
          new Rule(
              CREATE + "[^(]* @ - ", "put a name with a hyphen in double quotes, or write _ in it"),
          new Rule(
              CREATE + "QUERY \\S+ AS @ SELECT",
              "to write a query's rows somewhere, use CREATE QUERY name AS INSERT INTO target"
                  + " SELECT STREAM ..."),
          new Rule(
              "^START \\w+ QUERY @ 0",
              "a client's query is stopped as in CANCEL QUERY '7'; PAUSE and RESUME take the name"
                  + " of a standing query"));

  private static final List<String> KEYWORDS =
      List.of(
          "SELECT",
          "STREAM",
          "FROM",
          "WHERE",
          "GROUP",
          "GROUP BY",
          "HAVING",
          "ORDER",
          "ORDER BY",
          "LIMIT",
          "JOIN",
          "WITH",
          "VALUES",
          "BETWEEN",
          "INTERVAL",
          "DISTINCT");

  /** The word after one of these is meant as a name. */
  private static final Pattern BEFORE_NAME =
      Pattern.compile("FROM|JOIN|INTO|AS|BY|WHERE|[.,]", Pattern.CASE_INSENSITIVE);

  private SyntaxAdvice() {}

  /** What to do about the token at the index. It repeats nothing of the statement. */
  static Optional<String> at(List<Token> tokens, int index) {
    if (lacksColumns(tokens, index)) {
      return Optional.of(
          "list the columns in brackets before WITH, or write () to take any field; a derived"
              + " stream goes on with AS SELECT");
    }
    String shape = shape(tokens, index);
    return RULES.stream()
        .filter(rule -> rule.shape().matcher(shape).find())
        .map(Rule::advice)
        .findFirst();
  }

  /**
   * Whether a CREATE STREAM ends after keys that follow its name, which may be many tokens back.
   */
  private static boolean lacksColumns(List<Token> tokens, int index) {
    String before =
        tokens.subList(0, index).stream()
            .map(token -> token.image)
            .collect(Collectors.joining(" "));
    return tokens.get(index).image.matches(";?")
        && tokens.stream().noneMatch(token -> token.image.equalsIgnoreCase("AS"))
        && before.matches("(?is)CREATE (OR REPLACE )?STREAM (IF NOT EXISTS )?[^(]+ WITH \\(.*\\)");
  }

  /** A mistyped keyword often passes for an alias, so that the parser stops only after it. */
  static Optional<String> mistypedKeyword(List<Token> tokens, int index) {
    for (int place = Math.max(1, index - 1); place <= index; place++) {
      String word = tokens.get(place).image;
      if (tokens.get(place).kind == IDENTIFIER && !isMeantAsName(tokens, place)) {
        Optional<String> keyword =
            KEYWORDS.stream().filter(each -> Spelling.isOneSlipFrom(word, each)).findFirst();
        if (keyword.isPresent()) {
          return Optional.of("should '%s' be %s?".formatted(word, keyword.get()));
        }
      }
    }
    return Optional.empty();
  }

  private static boolean isMeantAsName(List<Token> tokens, int place) {
    boolean afterCommand =
        place == 2 && tokens.get(1).kind == STREAM && tokens.get(0).kind != SELECT;
    return afterCommand || BEFORE_NAME.matcher(tokens.get(place - 1).image).matches();
  }

  /** The tokens near the error, which follows {@code @}, with one sign for each kind of literal. */
  private static String shape(List<Token> tokens, int index) {
    StringJoiner shape = new StringJoiner(" ", index <= REACH ? "START " : " ", " ");
    for (int place = Math.max(0, index - REACH);
        place < Math.min(tokens.size(), index + REACH);
        place++) {
      if (place == index) {
        shape.add("@");
      }
      Token token = tokens.get(place);
      shape.add(
          switch (token.kind) {
            case QUOTED_STRING -> "'";
            case QUOTED_IDENTIFIER, BACK_QUOTED_IDENTIFIER -> "\"";
            case UNSIGNED_INTEGER_LITERAL -> "0";
            default -> token.image.toUpperCase(Locale.ROOT);
          });
    }
    return shape.toString();
  }
}
