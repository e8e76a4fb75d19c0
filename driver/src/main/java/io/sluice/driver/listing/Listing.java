package io.sluice.driver.listing;

import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.value.JavaTypes;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.avatica.AvaticaUtils;
import org.jspecify.annotations.Nullable;

/** The columns that JDBC prescribes for each listing, which Avatica declares as classes. */
public final class Listing {
  private Listing() {}

  /** The columns of one of the classes in {@link org.apache.calcite.avatica.MetaImpl}. */
  public static List<NamedType> columns(Class<?> rowClass) {
    return Stream.of(rowClass.getFields()).map(Listing::column).toList();
  }

  /** The values of an instance of such a class, in the order of its columns. */
  public static List<@Nullable Object> cells(Object row) {
    List<@Nullable Object> cells = new ArrayList<>();
    try {
      for (Field field : row.getClass().getFields()) {
        cells.add(field.get(row));
      }
    } catch (IllegalAccessException e) {
      throw new IllegalArgumentException(row.getClass() + " is not public", e);
    }
    return cells;
  }

  private static NamedType column(Field field) {
    return new NamedType(
        AvaticaUtils.camelToUpper(field.getName()),
        ValueType.of(JavaTypes.kindOf(field.getType()).orElse(ValueKind.STRING)));
  }
}
