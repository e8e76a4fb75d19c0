package io.sluice.core.spi;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The type of a column. Every type admits NULL.
 *
 * @param precision the number of digits of a DECIMAL, otherwise 0
 * @param scale the number of fraction digits of a DECIMAL, otherwise 0
 * @param fields the fields of a STRUCT, or the one element of an ARRAY, otherwise empty
 */
public record DataType(TypeKind kind, int precision, int scale, List<Field> fields)
    implements Serializable {
  public static final DataType BOOLEAN = of(TypeKind.BOOLEAN);
  public static final DataType TINYINT = of(TypeKind.TINYINT);
  public static final DataType SMALLINT = of(TypeKind.SMALLINT);
  public static final DataType INTEGER = of(TypeKind.INTEGER);
  public static final DataType BIGINT = of(TypeKind.BIGINT);
  public static final DataType FLOAT = of(TypeKind.FLOAT);
  public static final DataType STRING = of(TypeKind.STRING);
  public static final DataType BYTEA = of(TypeKind.BYTEA);
  public static final DataType DATETIME = of(TypeKind.DATETIME);
  public static final DataType DATE = of(TypeKind.DATE);
  public static final DataType TIME = of(TypeKind.TIME);
  public static final DataType ANY = of(TypeKind.ANY);

  public DataType {
    fields = List.copyOf(fields);
  }

  public static DataType decimal(int precision, int scale) {
    return new DataType(TypeKind.DECIMAL, precision, scale, List.of());
  }

  public static DataType array(DataType element) {
    return new DataType(TypeKind.ARRAY, 0, 0, List.of(new Field("element", element)));
  }

  public static DataType struct(List<Field> fields) {
    return new DataType(TypeKind.STRUCT, 0, 0, fields);
  }

  private static DataType of(TypeKind kind) {
    return new DataType(kind, 0, 0, List.of());
  }

  /** The element type of an ARRAY. */
  public DataType element() {
    if (kind != TypeKind.ARRAY) {
      throw new IllegalStateException(this + " is not an array");
    }
    return fields.get(0).type();
  }

  /** The type as {@code CREATE STREAM} spells it. */
  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> "DECIMAL(" + precision + ", " + scale + ")";
      case ARRAY -> "ARRAY(" + element() + ")";
      case STRUCT ->
          fields.stream().map(Field::toString).collect(Collectors.joining(", ", "STRUCT(", ")"));
      default -> kind.name();
    };
  }
}
