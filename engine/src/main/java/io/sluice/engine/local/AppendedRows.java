package io.sluice.engine.local;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.Values;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.engine.ingest.LiveStream;
import io.sluice.planner.analysis.InsertedValues;
import io.sluice.planner.statement.Constant;
import java.time.DateTimeException;

/** Holds an appender's rows to the rules that an INSERT's values meet while they are converted. */
final class AppendedRows {

  private AppendedRows() {}

  static void check(BaseStream stream, Rows rows) {
    for (int added = rows.columns().size(); added < stream.schema().columns().size(); added++) {
      checkValue(stream, added, 0, new Constant(DataType.ANY, null));
    }
    for (int index = 0; index < rows.columns().size(); index++) {
      DataType type = stream.schema().columns().get(index).type();
      Column column = rows.column(index);
      if (!isAllValid(column, rows.size(), type)) {
        for (int row = 0; row < rows.size(); row++) {
          if (needsCheck(column, row, type)) {
            checkValue(stream, index, row, new Constant(type, column.box(row, type)));
          }
        }
      }
    }
  }

  private static boolean isAllValid(Column column, int size, DataType type) {
    return type.kind() == TypeKind.DATETIME
        ? ((LongColumn) column).isAllWithin(size, Values.FIRST_INSTANT, Values.LAST_INSTANT)
        : column.nulls() == null && isAlwaysValid(type);
  }

  private static boolean needsCheck(Column column, int row, DataType type) {
    if (column.isNull(row)) {
      return true;
    }
    if (type.kind() == TypeKind.DATETIME) {
      long millis = ((LongColumn) column).values()[row];
      return millis < Values.FIRST_INSTANT || millis > Values.LAST_INSTANT;
    }
    return !isAlwaysValid(type);
  }

  private static boolean isAlwaysValid(DataType type) {
    return switch (type.kind()) {
      case BOOLEAN, BIGINT, FLOAT, STRING, BYTEA -> true;
      default -> false;
    };
  }

  private static void checkValue(BaseStream stream, int column, int row, Constant value) {
    try {
      stream.binding().convertColumn(InsertedValues.natural(value), column);
    } catch (SluiceException | DateTimeException e) {
      throw LiveStream.refusal(row, String.valueOf(e.getMessage()));
    }
  }
}
