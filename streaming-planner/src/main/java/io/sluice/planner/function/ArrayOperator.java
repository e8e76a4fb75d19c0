package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** An operation on an array that has syntax of its own, and no function's name. */
public abstract class ArrayOperator extends ResolvedOperator {
  private ArrayOperator(String name) {
    super(name);
  }

  /** {@code value = ANY(array)}, and the same with ALL or another comparison. */
  public static final class Quantified extends ArrayOperator {
    private final SqlQuantifyOperator written;
    private final SqlParserPos position;

    public Quantified(SqlQuantifyOperator written, SqlParserPos position) {
      super(written.getName());
      this.written = written;
      this.position = position;
    }

    public SqlKind comparison() {
      return written.comparisonKind;
    }

    public boolean isAll() {
      return written.getKind() == SqlKind.ALL;
    }

    @Override
    public RelDataType inferReturnType(SqlOperatorBinding binding) {
      RelDataType value = binding.getOperandType(0);
      RelDataType array = binding.getOperandType(1);
      RelDataType element = Objects.requireNonNullElse(array.getComponentType(), array);
      boolean timeAndMillis =
          (SqlTypeUtil.isTimestamp(value) && SqlTypeUtil.isIntType(element))
              || (SqlTypeUtil.isTimestamp(element) && SqlTypeUtil.isIntType(value));
      if (!timeAndMillis && !SqlTypeUtil.isComparable(value, element)) {
        throw SqlText.invalid(
            position,
            "%s cannot be compared with %s; add a CAST"
                .formatted(SluiceTypeFactory.toSluice(value), SluiceTypeFactory.toSluice(element)));
      }
      return SluiceTypeFactory.INSTANCE.toCalcite(DataType.BOOLEAN);
    }
  }

  /**
   * The argument of UNNEST as an array: of an object its entries, and of JSON text what it holds.
   */
  public static final class Elements extends ArrayOperator {
    public static final DataType ENTRY =
        DataType.struct(
            List.of(new Field("key", DataType.STRING), new Field("value", DataType.ANY)));

    private final boolean inTwoColumns;
    private final SqlParserPos position;

    /**
     * Unless they are {@code inTwoColumns}, an object's entries are objects with a key and a value.
     */
    public Elements(boolean inTwoColumns, SqlParserPos position) {
      super(inTwoColumns ? "ENTRIES" : "ELEMENTS");
      this.inTwoColumns = inTwoColumns;
      this.position = position;
    }

    @Override
    public RelDataType inferReturnType(SqlOperatorBinding binding) {
      DataType type = SluiceTypeFactory.toSluice(binding.getOperandType(0));
      return switch (type.kind()) {
        case ARRAY -> binding.getOperandType(0);
        case ANY, STRING, STRUCT ->
            SluiceTypeFactory.INSTANCE.toCalcite(
                DataType.array(inTwoColumns ? ENTRY : DataType.ANY));
        default ->
            throw SqlText.invalid(
                position, "UNNEST takes an ARRAY, an object or JSON text, and this is " + type);
      };
    }
  }

  /** The elements of the arrays in an array. */
  public static final class Flatten extends ArrayOperator {
    public Flatten() {
      super("FLATTEN");
    }

    @Override
    public RelDataType inferReturnType(SqlOperatorBinding binding) {
      return SluiceTypeFactory.INSTANCE.toCalcite(
          SluiceTypeFactory.toSluice(binding.getOperandType(0)).element());
    }
  }
}
