package io.sluice.planner.analysis;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * The columns of an event pattern: one for each tag, and a hidden one for each {@code tag.field}
 * that the query names, so that a match keeps no other fields.
 */
final class PatternColumns {
  private final List<PatternTag> tags;
  private final SqlNodeList selectList;
  private final Set<String> hidden = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  PatternColumns(List<PatternTag> tags, SqlParserPos position) {
    this.tags = tags;
    selectList = new SqlNodeList(position);
    tags.forEach(tag -> selectList.add(SqlNodes.alias(tag.whole(position), tag.name())));
    if (tags.isEmpty()) {
      selectList.add(SqlNodes.alias(SqlLiteral.createBoolean(true, position), "matched"));
    }
  }

  /** It grows as names are resolved. */
  SqlNodeList selectList() {
    return selectList;
  }

  List<String> hiddenNames() {
    return List.copyOf(hidden);
  }

  /** Resolves {@code tag.field} or {@code alias.tag.field}, where the pattern has the alias. */
  Optional<SqlNode> resolve(SqlIdentifier path, String alias) {
    int first = path.names.get(0).equalsIgnoreCase(alias) && path.names.size() > 2 ? 1 : 0;
    return tags.stream()
        .filter(tag -> path.names.size() > 1 && tag.name().equalsIgnoreCase(path.names.get(first)))
        .findFirst()
        .map(
            tag -> {
              String label = tag.name() + "." + path.names.get(first + 1);
              if (hidden.add(label)) {
                selectList.add(SqlNodes.alias(tag.field(path, first + 1), label));
              }
              return FromScope.readFields(
                  new SqlIdentifier(List.of(alias, label), path.getParserPosition()),
                  path,
                  first + 2);
            });
  }
}
