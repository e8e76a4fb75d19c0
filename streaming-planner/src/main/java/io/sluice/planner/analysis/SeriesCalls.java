package io.sluice.planner.analysis;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.function.DateBinOperator;
import io.sluice.planner.function.SeriesOperator;
import io.sluice.planner.function.UseOperator;
import io.sluice.planner.statement.WindowedStream;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.util.Util;

/** Rewrites DATE_BIN, SEQUENCE and GENERATE_SERIES. */
final class SeriesCalls {
  private static final String GENERATE_SERIES = SeriesOperator.GENERATE_SERIES.getName();

  private SeriesCalls() {}

  /** Nothing if it is a call of none of them. */
  static Optional<SqlNode> rewrite(SqlCall call, ExpressionRewriter expressions) {
    if (call.getOperator() instanceof SeriesOperator written) {
      return Optional.of(series(written, call, expressions));
    }
    return switch (SqlNodes.functionName(call)) {
      case DateBinOperator.NAME -> Optional.of(dateBin(call, expressions));
      case "SEQUENCE" -> Optional.of(series(SeriesOperator.SEQUENCE, call, expressions));
      default -> Optional.empty();
    };
  }

  /** A thing in FROM, with GENERATE_SERIES as the UNNEST of an array. */
  static SqlNode unnested(SqlNode from, SourceNames known) {
    SqlNode source = SqlUtil.stripAs(from);
    if (source.getKind() == SqlKind.LATERAL) {
      source = ((SqlCall) source).operand(0);
    }
    List<SqlNode> arguments;
    if (source.getKind() == SqlKind.COLLECTION_TABLE
        && ((SqlCall) source).operand(0) instanceof SqlCall function
        && SqlNodes.functionName(function).equals(GENERATE_SERIES)) {
      arguments = function.getOperandList();
    } else if (WindowedStream.is(source)
        && ((SqlCall) source).operand(0) instanceof SqlIdentifier name
        && ((SqlCall) source).<SqlNodeList>operand(2).isEmpty()
        && namesSeries(name, known)) {
      arguments = ((SqlCall) source).<SqlNodeList>operand(1);
    } else {
      return from;
    }
    SqlParserPos position = source.getParserPosition();
    List<String> names =
        from.getKind() == SqlKind.AS
            ? FromRewriter.names(Util.skip(((SqlCall) from).getOperandList()))
            : List.of("generate_series");
    return SqlNodes.alias(
        SqlStdOperatorTable.UNNEST.createCall(
            position, SeriesOperator.GENERATE_SERIES.createCall(position, arguments)),
        names.get(0),
        Util.skip(names));
  }

  /** The call has the syntax of a stream with filters, and a stream of that name wins. */
  private static boolean namesSeries(SqlIdentifier name, SourceNames known) {
    if (!name.isSimple()
        || !name.getSimple().equalsIgnoreCase(GENERATE_SERIES)
        || known.withItem(name).isPresent()) {
      return false;
    }
    try {
      known.table(name);
      return false;
    } catch (SluiceException e) {
      return e.code() == ErrorCode.OBJECT_NOT_FOUND;
    }
  }

  private static SqlNode series(
      SeriesOperator operator, SqlCall call, ExpressionRewriter expressions) {
    boolean ofTimes =
        call.operandCount() == 3
            && SqlNodes.contains(call.operand(2), ExpressionRewriter::isInterval);
    DataType type = ofTimes ? DataType.DATETIME : DataType.BIGINT;
    return operator.createCall(
        call.getParserPosition(),
        call.getOperandList().stream()
            .map(operand -> UseOperator.argument(expressions.rewrite(operand), type))
            .toList());
  }

  private static SqlNode dateBin(SqlCall call, ExpressionRewriter expressions) {
    if (call.operandCount() != 2 && call.operandCount() != 3) {
      throw SqlNodes.invalid(call, "write DATE_BIN(INTERVAL '15' MINUTE, time [, origin])");
    }
    SqlParserPos position = call.getParserPosition();
    String stride =
        Long.toString(SqlLiterals.lengthOrMonths(call.operand(0), "the stride of DATE_BIN"));
    SqlNode origin =
        call.operandCount() == 3
            ? expressions.rewrite(call.operand(2))
            : SqlLiteral.createExactNumeric("0", position);
    return DateBinOperator.INSTANCE.createCall(
        position,
        UseOperator.argument(expressions.rewrite(call.operand(1)), DataType.DATETIME),
        SqlLiterals.isMonths(call.operand(0))
            ? SqlLiteral.createInterval(
                1,
                stride,
                new SqlIntervalQualifier(
                    TimeUnit.MONTH,
                    stride.length(),
                    null,
                    RelDataType.PRECISION_NOT_SPECIFIED,
                    position),
                position)
            : SqlLiteral.createExactNumeric(stride, position),
        UseOperator.argument(origin, DataType.DATETIME));
  }
}
