package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.List;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.type.SqlTypeUtil;

/** The array of the whole numbers or the times from a start to a stop, perhaps with a step. */
public final class SeriesOperator extends ResolvedOperator {
  /** In FROM, where it gives a row for each element. */
  public static final SeriesOperator GENERATE_SERIES = new SeriesOperator("GENERATE_SERIES");

  /** With no step it also counts down. */
  public static final SeriesOperator SEQUENCE = new SeriesOperator("SEQUENCE");

  private final boolean tried;

  private SeriesOperator(String name) {
    this(name, false);
  }

  private SeriesOperator(String name, boolean tried) {
    super(name);
    this.tried = tried;
  }

  /** The operator with which the planner tries a series of constants out. */
  public SeriesOperator trial() {
    return new SeriesOperator(getName(), true);
  }

  public boolean isTrial() {
    return tried;
  }

  @Override
  public RelDataType inferReturnType(SqlOperatorBinding binding) {
    List<RelDataType> types = binding.collectOperandTypes();
    boolean ofTimes = types.size() == 3 && SqlTypeUtil.isInterval(types.get(2));
    boolean fits =
        ofTimes
            ? types.stream().limit(2).allMatch(DateBinOperator::mayBeInstant)
            : (types.size() == 2 || types.size() == 3)
                && types.stream().allMatch(SqlTypeUtil::isIntType);
    if (!fits && binding instanceof SqlCallBinding call) {
      throw SqlText.invalid(
          call.getCall().getParserPosition(),
          "write %s(start, stop [, step]) with whole numbers, or with two times and an INTERVAL"
              .formatted(getName()));
    }
    return SluiceTypeFactory.INSTANCE.toCalcite(
        DataType.array(ofTimes ? DataType.DATETIME : DataType.BIGINT));
  }
}
