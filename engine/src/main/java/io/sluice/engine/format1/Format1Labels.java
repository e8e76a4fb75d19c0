package io.sluice.engine.format1;

import com.google.common.base.Enums;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.plan.ScanColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads how format 1 labelled a journal's column: its name, a space and its type, as in {@code a b
 * STRUCT(c d DECIMAL(5, 2))}. Names were not quoted, so a name ends at the first space from which
 * the rest can be read.
 */
final class Format1Labels {
  private static final Pattern TYPE =
      Pattern.compile("DECIMAL\\((\\d+), (\\d+)\\)|(ARRAY|STRUCT)\\(|[A-Z]+");
  private static final Pattern METADATA = Pattern.compile("meta\\((\\w+)\\)");

  /** Something that was read, and where it ends in the label. */
  private record Read<T>(T value, int end) {}

  private final String label;

  private Format1Labels(String label) {
    this.label = label;
  }

  static ScanColumn parse(String label) {
    Field field =
        new Format1Labels(label)
            .fields(0)
            .filter(read -> read.end == label.length())
            .findFirst()
            .orElseThrow()
            .value;
    Matcher metadata = METADATA.matcher(field.name());
    return metadata.matches()
        ? new ScanColumn(ScanColumn.Origin.METADATA, new Field(metadata.group(1), field.type()))
        : new ScanColumn(ScanColumn.Origin.FIELD, field);
  }

  /** Each way to read a name and a type from here, the shortest name first. */
  private Stream<Read<Field>> fields(int from) {
    return IntStream.range(from, label.length())
        .filter(space -> label.charAt(space) == ' ')
        .boxed()
        .flatMap(
            space ->
                type(space + 1).stream()
                    .map(
                        type ->
                            new Read<>(
                                new Field(label.substring(from, space), type.value), type.end)));
  }

  private Optional<Read<DataType>> type(int from) {
    Matcher word = TYPE.matcher(label).region(from, label.length());
    if (!word.lookingAt()) {
      return Optional.empty();
    }
    if (word.group(1) != null) {
      return Optional.of(
          new Read<>(
              DataType.decimal(Integer.parseInt(word.group(1)), Integer.parseInt(word.group(2))),
              word.end()));
    }
    if (word.group(3) == null) {
      return Enums.getIfPresent(TypeKind.class, word.group())
          .toJavaUtil()
          .map(kind -> new Read<>(new DataType(kind, 0, 0, List.of()), word.end()));
    }
    if (word.group(3).equals("ARRAY")) {
      return type(word.end())
          .filter(element -> label.startsWith(")", element.end))
          .map(element -> new Read<>(DataType.array(element.value), element.end + 1));
    }
    List<Field> members = new ArrayList<>();
    int end = word.end();
    while (!label.startsWith(")", end)) {
      Optional<Read<Field>> member =
          fields(members.isEmpty() ? end : end + ", ".length())
              .filter(read -> label.startsWith(", ", read.end) || label.startsWith(")", read.end))
              .findFirst();
      if (member.isEmpty()) {
        return Optional.empty();
      }
      members.add(member.get().value);
      end = member.get().end;
    }
    return Optional.of(new Read<>(DataType.struct(members), end + 1));
  }
}
