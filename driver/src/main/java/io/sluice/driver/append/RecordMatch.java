package io.sluice.driver.append;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.value.Coercion;
import io.sluice.driver.value.JavaTypes;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Pairs a record's components with columns, and refuses a record whose values could not fit. */
final class RecordMatch {
  private RecordMatch() {}

  /** The component for each column; {@code target} names the columns' owner in errors. */
  static List<RecordComponent> inColumnOrder(
      Class<?> recordClass, List<NamedType> columns, String target) throws SQLException {
    if (!recordClass.isRecord()) {
      throw mismatch(recordClass, target, "it is not a record");
    }
    List<RecordComponent> unused = new ArrayList<>(List.of(recordClass.getRecordComponents()));
    List<RecordComponent> ordered = new ArrayList<>();
    for (NamedType column : columns) {
      List<String> names = unused.stream().map(RecordComponent::getName).toList();
      int index = Coercion.indexOfName(names, column.name());
      if (index < 0) {
        throw mismatch(
            recordClass,
            target,
            "it has no component for " + column + (names.isEmpty() ? "" : " among " + names));
      }
      RecordComponent component = unused.remove(index);
      if (!fits(component.getGenericType(), column.type())) {
        throw mismatch(
            recordClass,
            target,
            "its component %s %s does not fit %s"
                .formatted(component.getGenericType().getTypeName(), component.getName(), column));
      }
      ordered.add(component);
    }
    if (!unused.isEmpty()) {
      throw mismatch(
          recordClass, target, "there is no column for its component " + unused.get(0).getName());
    }
    return ordered;
  }

  private static boolean fits(Type javaType, ValueType type) throws SQLException {
    Type raw =
        javaType instanceof ParameterizedType parameterized ? parameterized.getRawType() : javaType;
    if (!(raw instanceof Class<?> javaClass) || javaClass == Object.class) {
      // Only the values can tell.
      return true;
    }
    ValueKind kind = JavaTypes.kindOf(javaClass).orElse(null);
    if (kind == null) {
      return false;
    }
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INTEGER, BIGINT -> kind.isInteger();
      case FLOAT, DECIMAL -> kind.isNumber();
      case DATETIME -> kind == ValueKind.DATETIME || kind == ValueKind.BIGINT;
      case ANY -> kind.isNumber() || kind == ValueKind.STRING || kind == ValueKind.BOOLEAN;
      case ARRAY ->
          kind == ValueKind.ARRAY && fits(elementType(javaType, javaClass), type.member(0));
      case STRUCT ->
          javaClass.isRecord()
              ? inColumnOrder(javaClass, type.fields(), type.toString()).size()
                  == type.fields().size()
              : kind.isNested();
      default -> kind == type.kind();
    };
  }

  private static Type elementType(Type javaType, Class<?> javaClass) {
    if (javaClass.isArray()) {
      return javaClass.getComponentType();
    }
    return javaType instanceof ParameterizedType parameterized
        ? parameterized.getActualTypeArguments()[0]
        : Object.class;
  }

  private static SQLException mismatch(Class<?> recordClass, String target, String reason) {
    return SqlState.TYPE_MISMATCH.exception(
        "%s does not match %s: %s".formatted(recordClass.getSimpleName(), target, reason));
  }
}
