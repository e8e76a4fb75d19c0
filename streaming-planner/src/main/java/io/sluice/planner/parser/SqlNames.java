package io.sluice.planner.parser;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.parser.generated.SluiceParserConstants;
import io.sluice.planner.statement.ComputedSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.calcite.sql.parser.SqlAbstractParserImpl;

/** Writes names and column lists as SQL that parses back to them. */
public final class SqlNames {
  private static final Pattern PLAIN = Pattern.compile("[A-Za-z_][A-Za-z_0-9]*");

  private SqlNames() {}

  /** The name of a stream, connection or schema. */
  public static String quote(String name) {
    try {
      StatementParser.parse("CREATE STREAM " + field(name) + " ()", 1);
      return field(name);
    } catch (SluiceException reservedWord) {
      return quoted(name);
    }
  }

  /** The grammar's keywords that SQL-92 does not reserve. */
  public static List<String> keywords() {
    return Stream.of(SluiceParserConstants.tokenImage)
        .filter(image -> image.matches("\"[A-Z][A-Z_0-9]+\""))
        .map(image -> image.replace("\"", ""))
        .filter(word -> !SqlAbstractParserImpl.getSql92ReservedWords().contains(word))
        .sorted()
        .toList();
  }

  public static String columns(List<Field> fields) {
    return columns(fields, List.of());
  }

  public static String columns(List<Field> fields, List<ComputedSyntax> computed) {
    List<String> all = new ArrayList<>();
    fields.forEach(field -> all.add(field(field.name()) + " " + type(field.type())));
    computed.forEach(
        column -> all.add(column.position(), field(column.name()) + " AS " + column.text()));
    return String.join(", ", all);
  }

  private static String type(DataType type) {
    return switch (type.kind()) {
      case ARRAY -> "ARRAY(" + type(type.element()) + ")";
      case STRUCT -> "STRUCT(" + columns(type.fields()) + ")";
      default -> type.toString();
    };
  }

  /** In a column list any word is a name. */
  static String field(String name) {
    return PLAIN.matcher(name).matches() ? name : quoted(name);
  }

  private static String quoted(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }
}
