package io.sluice.engine.table;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Tells rows apart that are equal and yet not the same, as one has 0.0 where another has -0.0. */
final class ZeroSigns {
  private final List<Field> fields;
  private final int[] mayHaveZeros;

  ZeroSigns(List<Field> fields) {
    this.fields = fields;
    this.mayHaveZeros =
        IntStream.range(0, fields.size())
            .filter(column -> Values.mayHaveNan(fields.get(column).type()))
            .toArray();
  }

  /** The sign of each FLOAT zero in a row. */
  String of(Column[] values, int row) {
    String signs = "";
    for (int column : mayHaveZeros) {
      signs = signs.concat(of(values[column].box(row, fields.get(column).type())));
    }
    return signs;
  }

  /** The same for a boxed row or value. */
  static String of(@Nullable Object value) {
    if (value instanceof List<?> members) {
      return members.stream().map(ZeroSigns::of).collect(Collectors.joining());
    }
    if (value instanceof Double real && real == 0) {
      return 1 / real < 0 ? "-" : "+";
    }
    return "";
  }
}
