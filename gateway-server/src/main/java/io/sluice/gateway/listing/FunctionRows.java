package io.sluice.gateway.listing;

import io.sluice.core.spi.DataType;
import io.sluice.driver.frame.ValueType;
import io.sluice.driver.listing.Listing;
import io.sluice.driver.protocol.Request;
import io.sluice.gateway.wire.WireTypes;
import io.sluice.planner.Vocabulary;
import io.sluice.planner.function.FunctionDescription;
import java.sql.DatabaseMetaData;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists the functions that SQL can call. They are in no schema. */
final class FunctionRows {
  private FunctionRows() {}

  static Stream<Listing.Row> functions(Vocabulary vocabulary, Request.ListCatalog request) {
    return wanted(vocabulary, request)
        .map(
            function ->
                rowOf(Listing.FUNCTIONS, function)
                    .with("REMARKS", function.aggregate() ? "Aggregate function" : null)
                    .with("FUNCTION_TYPE", DatabaseMetaData.functionNoTable));
  }

  /** The result of each function, then its parameters. */
  static Stream<Listing.Row> columns(Vocabulary vocabulary, Request.ListCatalog request) {
    Predicate<String> name = NamePattern.of(request.column());
    return wanted(vocabulary, request)
        .flatMap(
            function ->
                IntStream.rangeClosed(0, function.parameters().size())
                    .filter(position -> name.test(columnName(position)))
                    .mapToObj(position -> column(function, position)));
  }

  private static Stream<FunctionDescription> wanted(
      Vocabulary vocabulary, Request.ListCatalog request) {
    Predicate<String> name = NamePattern.of(request.name());
    return NamePattern.of(request.schema()).test("")
        ? vocabulary.functions().stream().filter(function -> name.test(function.name()))
        : Stream.of();
  }

  private static Listing.Row column(FunctionDescription function, int position) {
    DataType declared = position == 0 ? function.result() : function.parameters().get(position - 1);
    ValueType type = WireTypes.toWire(declared);
    return rowOf(Listing.FUNCTION_COLUMNS, function)
        .with("COLUMN_NAME", columnName(position))
        .with(
            "COLUMN_TYPE",
            position == 0 ? DatabaseMetaData.functionReturn : DatabaseMetaData.functionColumnIn)
        .with("DATA_TYPE", type.kind().jdbcType())
        .with("TYPE_NAME", type.jdbcName())
        .with("PRECISION", TypeRows.size(type))
        .with("SCALE", TypeRows.scale(type))
        .with("RADIX", TypeRows.radix(type))
        .with("NULLABLE", DatabaseMetaData.functionNullable)
        .with("REMARKS", remarks(function, position))
        .with("CHAR_OCTET_LENGTH", TypeRows.octets(type))
        .with("ORDINAL_POSITION", position)
        .with("IS_NULLABLE", "YES");
  }

  private static @Nullable String remarks(FunctionDescription function, int position) {
    if (function.variadic() && position == function.parameters().size()) {
      return "More like it may follow";
    }
    return position > function.required() ? "May be left out" : null;
  }

  private static String columnName(int position) {
    return position == 0 ? "result" : "argument" + position;
  }

  private static Listing.Row rowOf(Listing listing, FunctionDescription function) {
    return listing
        .row()
        .with("FUNCTION_NAME", function.name())
        .with("SPECIFIC_NAME", function.name());
  }
}
