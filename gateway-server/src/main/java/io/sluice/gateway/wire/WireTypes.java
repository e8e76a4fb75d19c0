package io.sluice.gateway.wire;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.TableName;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.planner.catalog.ColumnOrigin;
import java.util.ArrayList;
import java.util.List;

/** Types, both ways. The driver has its own so that it needs no part of the engine. */
public final class WireTypes {
  private WireTypes() {}

  public static ValueType toWire(DataType type) {
    return new ValueType(
        ValueKind.valueOf(type.kind().name()),
        type.precision(),
        type.scale(),
        toWire(type.fields()));
  }

  public static List<NamedType> toWire(List<Field> fields) {
    return fields.stream().map(field -> new NamedType(field.name(), toWire(field.type()))).toList();
  }

  static DataType toEngine(ValueType type) {
    return new DataType(
        TypeKind.valueOf(type.kind().name()),
        type.precision(),
        type.scale(),
        toEngine(type.fields()));
  }

  public static List<Field> toEngine(List<NamedType> fields) {
    List<Field> converted = new ArrayList<>(fields.size());
    for (NamedType field : fields) {
      converted.add(new Field(field.name(), toEngine(field.type())));
    }
    return List.copyOf(converted);
  }

  public static List<TableName> tables(List<ColumnOrigin> origins) {
    return origins.stream().map(origin -> new TableName(origin.schema(), origin.table())).toList();
  }
}
