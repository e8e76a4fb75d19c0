package io.sluice.planner;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.ColumnBuilder;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.batch.Rows;
import io.sluice.core.batch.Values;
import io.sluice.core.convert.Converter;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.analysis.InsertedValues;
import io.sluice.planner.catalog.TableSchema;
import io.sluice.planner.finite.SingleRow;
import io.sluice.planner.parser.StatementParser;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.statement.Statement;
import io.sluice.planner.types.SluiceTypeSystem;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;
import org.jspecify.annotations.Nullable;

/**
 * Makes the values of a stored table's columns: it converts those that are given, as an INSERT into
 * a stream does, and computes the DEFAULTs. Safe for many threads.
 */
public final class TableValues {
  private static final Converter LOSSLESS = new Converter(Times.DEFAULT.withFixedUnit(), Set.of());
  private static final String SELECT = "SELECT ";

  private final TableSchema table;
  private final PlanCache plans;

  /** By column, its DEFAULT if that is a constant, which is converted as an INSERT's would be. */
  private final Map<Integer, Optional<SqlNode>> constants = new ConcurrentHashMap<>();

  public TableValues(Planner planner, TableSchema table) {
    this.table = table;
    this.plans =
        new PlanCache(
            planner,
            name -> {
              throw new SluiceException(
                  ErrorCode.INVALID_DEFINITION, "it cannot read a table or a stream");
            },
            stream -> 0);
  }

  /** Refuses a DEFAULT that cannot be computed now, or does not fit its column. */
  public void checkDefaults(long now) {
    for (int column = 0; column < table.columns().size(); column++) {
      try {
        var unused = defaults(column, 1, now);
      } catch (SluiceException e) {
        // A position would count from the start of the expression.
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "The DEFAULT of %s is refused: %s"
                .formatted(
                    field(column).name(), SqlText.withoutPlace(String.valueOf(e.getMessage()))),
            e);
      }
    }
  }

  /** Converts a value that is as {@link InsertedValues} gives it. */
  public @Nullable Object convert(@Nullable Object value, int column) {
    Field field = field(column);
    try {
      // As CAST spells it, where Java would write 0E-8.
      return field.type().kind() == TypeKind.STRING
              && value instanceof BigDecimal number
              && Math.abs(number.scale()) <= SluiceTypeSystem.MAX_DIGITS
          ? number.toPlainString()
          : LOSSLESS.convert(value, field.type());
    } catch (Mismatch mismatch) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, mismatch.describe(field.name()));
    }
  }

  /** Converts the first so many values, which are of the given type. */
  public Column convert(Column values, DataType type, int count, int column) {
    DataType wanted = field(column).type();
    if (isAlready(values, type, count, wanted)) {
      return values;
    }
    ColumnBuilder converted = new ColumnBuilder(wanted, count);
    for (int row = 0; row < count; row++) {
      converted.set(
          row,
          convert(
              InsertedValues.natural(new Constant(type, values.box(row, type)), wanted), column));
    }
    return converted.build();
  }

  /** A column's DEFAULT for each of so many rows, at a time in epoch milliseconds. */
  public Column defaults(int column, int count, long now) {
    String expression = table.columns().get(column).defaultSql();
    if (expression == null || count == 0) {
      return Column.ofNulls(field(column).type(), count);
    }
    Optional<SqlNode> constant = constants.computeIfAbsent(column, unused -> constant(expression));
    if (constant.isPresent()) {
      Object value = convert(InsertedValues.ofConstant(constant.get()), column);
      ColumnBuilder repeated = new ColumnBuilder(field(column).type(), count);
      for (int row = 0; row < count; row++) {
        repeated.set(row, value);
      }
      return repeated.build();
    }
    PlanCache.Request request = PlanCache.request(SELECT + expression, List.of(), now);
    PlanCache.Bound select =
        plans
            .find(request)
            .orElseGet(
                () ->
                    plans.plan(
                        request,
                        new Statement.Query(StatementParser.storedQuery(request.sql()), false)));
    if (!SingleRow.isGivenBy(select.plan().root())) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION, "it cannot have a subquery or an aggregate");
    }
    Column values = SingleRow.compute(select.plan(), select.runValues(), count).column(0);
    return convert(values, select.plan().columns().get(0).type(), count, column);
  }

  /** Whole rows of the table from rows that have values for some of its columns. */
  public Rows complete(Rows given, List<Field> fields, List<Integer> columns, long now) {
    List<Column> all = new ArrayList<>();
    for (int column = 0; column < table.columns().size(); column++) {
      int place = columns.indexOf(column);
      all.add(
          place < 0
              ? defaults(column, given.size(), now)
              : convert(given.column(place), fields.get(place).type(), given.size(), column));
    }
    return new Rows(given.size(), all);
  }

  private static Optional<SqlNode> constant(String expression) {
    SqlSelect select = (SqlSelect) StatementParser.storedQuery(SELECT + expression).tree();
    return Optional.of(SqlUtil.stripAs(select.getSelectList().get(0)))
        .filter(InsertedValues::isConstant);
  }

  private Field field(int column) {
    return table.columns().get(column).field();
  }

  /** An appender's values have only the storage of their type, so a type alone proves little. */
  private static boolean isAlready(Column values, DataType type, int count, DataType wanted) {
    if (values instanceof LongColumn numbers
        && (type.equals(wanted) || (type.kind().isInteger() && wanted.kind().isInteger()))) {
      return switch (wanted.kind()) {
        case BOOLEAN, BIGINT -> true;
        case INTEGER -> numbers.isAllWithin(count, Integer.MIN_VALUE, Integer.MAX_VALUE);
        case DATETIME -> numbers.isAllWithin(count, Values.FIRST_INSTANT, Values.LAST_INSTANT);
        default -> false;
      };
    }
    return type.equals(wanted)
        && Set.of(TypeKind.FLOAT, TypeKind.STRING, TypeKind.BYTEA).contains(wanted.kind());
  }
}
