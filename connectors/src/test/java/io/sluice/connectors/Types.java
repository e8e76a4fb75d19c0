package io.sluice.connectors;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads a column list such as {@code a BIGINT, b ARRAY(STRUCT(c DECIMAL(5, 2)))}. */
final class Types {
  private final Deque<String> words;

  private Types(String text) {
    words =
        Pattern.compile("[^\\s,()]+|\\)")
            .matcher(text)
            .results()
            .map(word -> word.group())
            .collect(Collectors.toCollection(ArrayDeque::new));
  }

  static List<Field> parse(String text) {
    return new Types(text).fields();
  }

  private List<Field> fields() {
    List<Field> fields = new ArrayList<>();
    while (!words.isEmpty() && !words.peek().equals(")")) {
      fields.add(new Field(words.pop(), type()));
    }
    return fields;
  }

  private DataType type() {
    TypeKind kind = TypeKind.valueOf(words.pop());
    return switch (kind) {
      case ARRAY -> closed(DataType.array(type()));
      case STRUCT -> closed(DataType.struct(fields()));
      case DECIMAL ->
          closed(DataType.decimal(Integer.parseInt(words.pop()), Integer.parseInt(words.pop())));
      default -> new DataType(kind, 0, 0, List.of());
    };
  }

  private DataType closed(DataType type) {
    words.pop();
    return type;
  }
}
