package io.sluice.planner.types;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.lang.reflect.Type;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** Makes Calcite's types, and converts between them and Sluice's. It has no state of its own. */
public final class SluiceTypeFactory extends JavaTypeFactoryImpl {
  public static final SluiceTypeFactory INSTANCE = new SluiceTypeFactory();

  private SluiceTypeFactory() {
    super(new SluiceTypeSystem());
  }

  @Override
  public Charset getDefaultCharset() {
    return StandardCharsets.UTF_8;
  }

  /** A STRUCT is a list in compiled code as in a batch, so it is never copied on its way. */
  @Override
  public Type getJavaClass(RelDataType type) {
    return type.isStruct() ? List.class : super.getJavaClass(type);
  }

  public static boolean isAny(RelDataType type) {
    return type.getSqlTypeName() == SqlTypeName.ANY;
  }

  /** The nullable Calcite type for one of Sluice's. */
  public RelDataType toCalcite(DataType type) {
    RelDataType converted =
        switch (type.kind()) {
          case BOOLEAN -> createSqlType(SqlTypeName.BOOLEAN);
          case TINYINT -> createSqlType(SqlTypeName.TINYINT);
          case SMALLINT -> createSqlType(SqlTypeName.SMALLINT);
          case INTEGER -> createSqlType(SqlTypeName.INTEGER);
          case BIGINT -> createSqlType(SqlTypeName.BIGINT);
          case FLOAT -> createSqlType(SqlTypeName.DOUBLE);
          case DECIMAL -> createSqlType(SqlTypeName.DECIMAL, type.precision(), type.scale());
          case STRING -> createSqlType(SqlTypeName.VARCHAR);
          case BYTEA -> createSqlType(SqlTypeName.VARBINARY);
          case DATETIME ->
              createSqlType(SqlTypeName.TIMESTAMP, SluiceTypeSystem.MILLISECOND_DIGITS);
          case DATE -> createSqlType(SqlTypeName.DATE);
          case TIME -> createSqlType(SqlTypeName.TIME, SluiceTypeSystem.MILLISECOND_DIGITS);
          case ARRAY -> createArrayType(toCalcite(type.element()), -1);
          case STRUCT -> rowType(type.fields());
          case ANY -> createSqlType(SqlTypeName.ANY);
        };
    return enforceTypeWithNullability(converted, true);
  }

  public RelDataType rowType(List<Field> fields) {
    return createStructType(
        fields.stream().map(field -> toCalcite(field.type())).toList(),
        fields.stream().map(Field::name).toList());
  }

  /** Sluice's type for one of Calcite's. An interval is a number of milliseconds or of months. */
  public static DataType toSluice(RelDataType type) {
    if (SqlTypeUtil.isInterval(type)) {
      return DataType.BIGINT;
    }
    return switch (type.getSqlTypeName()) {
      case BOOLEAN -> DataType.BOOLEAN;
      case TINYINT -> DataType.TINYINT;
      case SMALLINT -> DataType.SMALLINT;
      case INTEGER -> DataType.INTEGER;
      case BIGINT -> DataType.BIGINT;
      case REAL, FLOAT, DOUBLE -> DataType.FLOAT;
      case DECIMAL -> DataType.decimal(type.getPrecision(), type.getScale());
      case CHAR, VARCHAR, NULL, UNKNOWN -> DataType.STRING;
      case BINARY, VARBINARY -> DataType.BYTEA;
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> DataType.DATETIME;
      case DATE -> DataType.DATE;
      case TIME -> DataType.TIME;
      case ARRAY, MULTISET -> DataType.array(toSluice(requireNonNull(type.getComponentType())));
      case ROW -> DataType.struct(fields(type));
      case ANY -> DataType.ANY;
      default ->
          throw new SluiceException(
              ErrorCode.UNSUPPORTED_QUERY,
              "The type "
                  + type.getSqlTypeName()
                  + " is not supported; see the types in docs/sql.md");
    };
  }

  public static List<Field> fields(RelDataType rowType) {
    return rowType.getFieldList().stream()
        .map(field -> new Field(field.getName(), toSluice(field.getType())))
        .toList();
  }
}
