package io.sluice.engine.journal;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.ObjectColumn;
import io.sluice.core.batch.RowArrays;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A STRUCT as columns of a segment: one that says whether it is NULL, and then those of its fields.
 * Each then compresses by itself, and is read only if it is wanted.
 */
final class StructColumns {
  private StructColumns() {}

  /** Gives the columns that stand for one of any type. */
  static void flatten(Field field, Column values, int size, BiConsumer<Field, Column> output) {
    if (field.type().kind() != TypeKind.STRUCT) {
      output.accept(field, values);
      return;
    }
    output.accept(
        new Field("_has " + field.name(), DataType.BOOLEAN),
        new LongColumn(RowArrays.repeat(1, size), values.nulls()));
    List<Field> members = field.type().fields();
    for (int member = 0; member < members.size(); member++) {
      DataType type = members.get(member).type();
      ColumnBuilder inner = new ColumnBuilder(type, size);
      for (int row = 0; row < size; row++) {
        inner.set(
            row,
            values.box(row, field.type()) instanceof List<?> struct ? struct.get(member) : null);
      }
      flatten(
          new Field(field.name() + "." + members.get(member).name(), type),
          inner.build(),
          size,
          output);
    }
  }

  /**
   * The column that was flattened from a place on.
   *
   * @param reads whether a field is wanted, by its path within the column; if not it is NULL
   */
  static Column assemble(
      DataType type,
      int place,
      IntFunction<Column> stored,
      int size,
      Predicate<List<Integer>> reads) {
    Column first = stored.apply(place);
    if (type.kind() != TypeKind.STRUCT) {
      return first;
    }
    @Nullable Object[][] structs = new Object[size][type.fields().size()];
    for (int member = 0, next = place + 1; member < type.fields().size(); member++) {
      DataType inner = type.fields().get(member).type();
      List<Integer> step = List.of(member);
      if (reads.test(step)) {
        Column values =
            assemble(
                inner,
                next,
                stored,
                size,
                path -> reads.test(Stream.concat(step.stream(), path.stream()).toList()));
        for (int row = 0; row < size; row++) {
          structs[row][member] = values.box(row, inner);
        }
      }
      next += width(inner);
    }
    @Nullable Object[] values = new Object[size];
    for (int row = 0; row < size; row++) {
      values[row] = first.isNull(row) ? null : Arrays.asList(structs[row]);
    }
    return new ObjectColumn(values, first.nulls());
  }

  private static int width(DataType type) {
    return type.kind() == TypeKind.STRUCT
        ? 1 + type.fields().stream().mapToInt(field -> width(field.type())).sum()
        : 1;
  }
}
