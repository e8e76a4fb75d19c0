package io.sluice.core.convert;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column, or a field inside one, as a dotted name such as {@code data.ts} gives it.
 *
 * @param names those of the column and of each field, spelled as they are declared
 * @param indexes the number of the column and of each field, as far as they are declared
 * @param type that of the last field
 */
public record FieldPath(List<String> names, List<Integer> indexes, DataType type) {
  /** Ignores case. A column that has the whole name, dots and all, comes first. */
  public static Optional<FieldPath> find(List<Field> columns, String name) {
    return find(columns, List.of(name)).or(() -> find(columns, split(name)));
  }

  public static List<String> split(String name) {
    return List.of(name.split("\\.", -1));
  }

  /** The dotted names of all columns and of the fields inside them. */
  public static List<String> allNames(List<Field> columns) {
    List<String> all = new ArrayList<>();
    for (Field column : columns) {
      all.add(column.name());
      if (column.type().kind() == TypeKind.STRUCT) {
        allNames(column.type().fields()).forEach(inner -> all.add(column.name() + "." + inner));
      }
    }
    return all;
  }

  public String name() {
    return String.join(".", names);
  }

  public boolean isNested() {
    return names.size() > 1;
  }

  /** The field's value in each row, given the column that the path begins with. */
  public Column read(Column column, int size) {
    if (!isNested()) {
      return column;
    }
    ColumnBuilder values = new ColumnBuilder(type, size);
    for (int row = 0; row < size; row++) {
      Object value = column.box(row, DataType.ANY);
      for (int level = 1; level < names.size() && value != null; level++) {
        value = member(value, level);
      }
      values.set(row, value);
    }
    return values.build();
  }

  /** The column that the path begins with, with other values in the field wherever it has one. */
  public Column write(Column column, Column values, int size) {
    if (!isNested()) {
      return values;
    }
    ColumnBuilder written = new ColumnBuilder(DataType.ANY, size);
    for (int row = 0; row < size; row++) {
      written.set(row, replaced(column.box(row, DataType.ANY), 1, values.box(row, type)));
    }
    return written.build();
  }

  private @Nullable Object member(Object container, int level) {
    if (level < indexes.size()) {
      return ((List<?>) container).get(indexes.get(level));
    }
    return container instanceof Map<?, ?> object ? Names.member(object, names.get(level)) : null;
  }

  private @Nullable Object replaced(@Nullable Object container, int level, @Nullable Object value) {
    if (level == names.size()) {
      return value;
    }
    Object old = container == null ? null : member(container, level);
    Object changed = old == null ? null : replaced(old, level + 1, value);
    if (Objects.equals(changed, old)) {
      return container;
    }
    if (container instanceof Map<?, ?> object) {
      Map<Object, @Nullable Object> copy = new LinkedHashMap<>(object);
      copy.replaceAll(
          (key, member) ->
              names.get(level).equalsIgnoreCase((String) key) && Objects.equals(member, old)
                  ? changed
                  : member);
      return copy;
    }
    List<@Nullable Object> copy = new ArrayList<>((List<?>) requireNonNull(container));
    copy.set(indexes.get(level), changed);
    return copy;
  }

  private static Optional<FieldPath> find(List<Field> columns, List<String> written) {
    List<String> names = new ArrayList<>();
    List<Integer> indexes = new ArrayList<>();
    DataType type = DataType.struct(columns);
    for (String name : written) {
      if (type.kind() == TypeKind.ANY) {
        names.add(name);
        continue;
      }
      List<Field> fields = type.kind() == TypeKind.STRUCT ? type.fields() : List.of();
      Optional<Field> field =
          fields.stream().filter(each -> each.name().equalsIgnoreCase(name)).findFirst();
      if (field.isEmpty()) {
        return Optional.empty();
      }
      names.add(field.get().name());
      indexes.add(fields.indexOf(field.get()));
      type = field.get().type();
    }
    return Optional.of(new FieldPath(List.copyOf(names), List.copyOf(indexes), type));
  }
}
