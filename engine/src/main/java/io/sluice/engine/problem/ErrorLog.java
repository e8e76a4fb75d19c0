package io.sluice.engine.problem;

import io.sluice.connectors.intake.Problem;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Where problems become rows of {@code sys.errors}. It never blocks. */
public interface ErrorLog {
  String SCHEMA = "sys";
  String NAME = "errors";

  List<Field> COLUMNS =
      List.of(
          new Field("ts", DataType.DATETIME),
          new Field("kind", DataType.STRING),
          new Field("stream_name", DataType.STRING),
          new Field("query_id", DataType.STRING),
          new Field("reason", DataType.STRING),
          new Field("payload", DataType.STRING));

  /** The query is absent for a problem of a shared source. */
  void write(Problem problem, @Nullable String queryId);

  static Rows row(LoggedProblem problem) {
    return Rows.of(
        COLUMNS,
        List.of(
            Arrays.asList(
                problem.time(),
                problem.kind().name().toLowerCase(Locale.ROOT),
                problem.stream(),
                problem.queryId(),
                problem.reason(),
                problem.payload())));
  }
}
