package io.sluice.driver.frame;

import java.util.List;
import java.util.stream.Collectors;

/**
 * The type of a column or a parameter.
 *
 * @param precision the digits of a DECIMAL, otherwise 0
 * @param scale the fraction digits of a DECIMAL, otherwise 0
 * @param fields the fields of a STRUCT, or the one element of an ARRAY, otherwise empty
 */
public record ValueType(ValueKind kind, int precision, int scale, List<NamedType> fields) {
  private static final int MILLISECOND_DIGITS = 3;

  public ValueType {
    fields = List.copyOf(fields);
  }

  public static ValueType of(ValueKind kind) {
    return new ValueType(kind, 0, 0, List.of());
  }

  public static ValueType decimal(int precision, int scale) {
    return new ValueType(ValueKind.DECIMAL, precision, scale, List.of());
  }

  public static ValueType array(ValueType element) {
    return new ValueType(ValueKind.ARRAY, 0, 0, List.of(new NamedType("element", element)));
  }

  public static ValueType struct(List<NamedType> fields) {
    return new ValueType(ValueKind.STRUCT, 0, 0, fields);
  }

  /** The type of an ARRAY's element or a STRUCT's field at the index. */
  public ValueType member(int index) {
    return fields.get(kind == ValueKind.ARRAY ? 0 : index).type();
  }

  /** The precision as JDBC metadata reports it; 0 where it does not apply. */
  public int jdbcPrecision() {
    return kind == ValueKind.DECIMAL ? precision : kind.precision();
  }

  public int jdbcScale() {
    return kind == ValueKind.DATETIME || kind == ValueKind.TIME ? MILLISECOND_DIGITS : scale;
  }

  /** The name that JDBC metadata reports. */
  public String jdbcName() {
    return kind.isNested() ? toString() : kind.name();
  }

  /** The type as {@code CREATE STREAM} spells it. */
  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> "DECIMAL(" + precision + ", " + scale + ")";
      case ARRAY -> "ARRAY(" + member(0) + ")";
      case STRUCT ->
          fields.stream()
              .map(NamedType::toString)
              .collect(Collectors.joining(", ", "STRUCT(", ")"));
      default -> kind.name();
    };
  }
}
