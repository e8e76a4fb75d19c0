package io.sluice.planner.format1;

import static io.sluice.planner.parser.generated.SluiceParserConstants.AS;
import static io.sluice.planner.parser.generated.SluiceParserConstants.HINT_BEG;
import static io.sluice.planner.parser.generated.SluiceParserConstants.LPAREN;
import static io.sluice.planner.parser.generated.SluiceParserConstants.RPAREN;
import static io.sluice.planner.parser.generated.SluiceParserConstants.SELECT;
import static io.sluice.planner.parser.generated.SluiceParserConstants.WITH;

import io.sluice.core.convert.Names;
import io.sluice.planner.parser.generated.Token;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps the state of a query that spells one field of a schemaless stream in several ways. Format 1
 * held that as one column, which now takes a hint.
 */
public final class Format1Spellings {
  private static final String HINT = "IGNORE_CASE";

  /** The place of the bracket in {@code CREATE STREAM name (}. */
  private static final int COLUMNS = 3;

  /** By folded name, the tokens of each stream and table. */
  private final Map<String, List<Token>> streams = new HashMap<>();

  /** Makes a stream or table known to the queries that name it. */
  public void add(String name, String sql) {
    streams.put(Names.fold(name), Format1Definitions.tokens(sql));
  }

  /** The definition of a view or standing query, with the hint if it may need it. */
  public String upgrade(String sql) {
    List<Token> query =
        Format1Definitions.tokens(sql).stream().dropWhile(token -> token.kind != SELECT).toList();
    if (query.size() < 2 || !mayRespell(query)) {
      return sql;
    }
    boolean hinted = query.get(1).kind == HINT_BEG;
    Token last = query.get(hinted ? 1 : 0);
    int end = new SqlText(sql).offset(last.beginLine, last.beginColumn) + last.image.length();
    return new StringBuilder(sql)
        .insert(end, hinted ? " " + HINT + "," : " /*+ " + HINT + " */")
        .toString();
  }

  /** The query of a derived stream is planned as a part of its reader. */
  private boolean mayRespell(List<Token> query) {
    Map<String, String> spellings = new HashMap<>();
    Deque<List<Token>> unread = new ArrayDeque<>(List.of(query));
    boolean schemaless = false;
    boolean respelled = false;
    while (!unread.isEmpty()) {
      List<Token> tokens = unread.pop();
      for (int index = 0; index < tokens.size(); index++) {
        if (index + 1 < tokens.size() && tokens.get(index + 1).kind == LPAREN) {
          continue;
        }
        String word = tokens.get(index).image.replaceAll("[\"`]", "");
        String earlier = spellings.putIfAbsent(Names.fold(word), word);
        respelled |= earlier != null && !earlier.equals(word);
        List<Token> stream = streams.get(Names.fold(word));
        if (earlier == null && stream != null) {
          schemaless |= declaresNoField(stream);
          boolean derived = stream.stream().anyMatch(token -> token.kind == SELECT);
          unread.push(stream.stream().takeWhile(token -> derived || token.kind != WITH).toList());
        }
      }
    }
    return schemaless && respelled;
  }

  /** It has no list of columns, an empty one, or one that begins with a computed column. */
  private static boolean declaresNoField(List<Token> stream) {
    return stream.size() > COLUMNS + 2
        && (stream.get(COLUMNS).kind == WITH
            || (stream.get(COLUMNS).kind == LPAREN
                && (stream.get(COLUMNS + 1).kind == RPAREN || stream.get(COLUMNS + 2).kind == AS)));
  }
}
