package io.sluice.planner.function;

import io.sluice.core.datawindow.DataWindow;
import io.sluice.core.spi.DataType;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * A condition that stands for a data window, whose operands are the expressions that it reads; see
 * {@link WindowDefinition}.
 */
public final class DataWindowMarker extends ResolvedOperator {
  private final Function<List<Integer>, DataWindow> shape;
  private final SqlParserPos position;

  /** The shape makes the window for the column numbers of its operands. */
  public DataWindowMarker(
      int id, Function<List<Integer>, DataWindow> shape, SqlParserPos position) {
    super("DATA_WINDOW#" + id, returning(DataType.BOOLEAN));
    this.shape = shape;
    this.position = position;
  }

  public DataWindow window(List<Integer> columns) {
    return shape.apply(columns);
  }

  public SqlParserPos position() {
    return position;
  }
}
