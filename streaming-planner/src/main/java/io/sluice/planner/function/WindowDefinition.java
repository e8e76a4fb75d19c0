package io.sluice.planner.function;

import io.sluice.core.spi.DataType;
import io.sluice.core.window.Window;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * A window as a query spells it, whatever the spelling. Each is rewritten to a filter that {@link
 * #opening} stands in, and to calls of {@link WindowBound}. So Calcite sees only plain SQL, and the
 * translator meets one form.
 */
public final class WindowDefinition extends ResolvedOperator {
  /**
   * Makes the window for the stream that it cuts. The columns are those of its conditions, and then
   * of its partition; there are none if only its kind is asked.
   */
  public interface Shape {
    Window in(ZoneId zone, List<Integer> columns);
  }

  private final int id;
  private final Shape shape;
  private final boolean cutsInputs;
  private final SqlParserPos position;

  /** The id tells apart the windows of one query. */
  public WindowDefinition(int id, Shape shape, boolean cutsInputs, SqlParserPos position) {
    super("WINDOW#" + id, returning(DataType.BOOLEAN));
    this.id = id;
    this.shape = shape;
    this.cutsInputs = cutsInputs;
    this.position = position;
  }

  public Shape shape() {
    return shape;
  }

  /** Whether, around a join, it cuts the joined streams as in eKuiper, rather than the pairs. */
  public boolean cutsInputs() {
    return cutsInputs;
  }

  public SqlParserPos position() {
    return position;
  }

  /** The condition that puts rows into the window: those before it apply before, the rest after. */
  public SqlNode opening(SqlNode time, List<SqlNode> partition) {
    return createCall(position, Stream.concat(Stream.of(time), partition.stream()).toList());
  }

  public SqlNode bound(boolean end) {
    return new WindowBound(id, end).createCall(position);
  }
}
