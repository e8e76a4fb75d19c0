package io.sluice.planner.function;

import static io.sluice.planner.function.FunctionTrait.MAY_RUN_LONG;
import static org.apache.calcite.sql.fun.SqlLibraryOperators.*;

import com.google.common.collect.Maps;
import io.sluice.core.spi.DataType;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlBasicFunction;
import org.apache.calcite.sql.SqlBinaryOperator;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorTable;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeFamily;

/**
 * The allowlist of functions. Calcite's libraries also hold functions that load classes, run XSLT
 * or backtrack without bound, so a function is callable only if it is named here.
 */
public final class BuiltInFunctions {
  private static final SqlFunction REGEXP_MATCH =
      SqlBasicFunction.create(
          "REGEXP_LIKE", ReturnTypes.BOOLEAN_NULLABLE, OperandTypes.CHARACTER_CHARACTER);

  /** As a basic function it would equal Calcite's, which has a conversion of its own. */
  private static final SqlFunction REGEXP_FIND =
      new SqlFunction(
          "REGEXP_SUBSTR",
          SqlKind.OTHER_FUNCTION,
          ReturnTypes.VARCHAR_FORCE_NULLABLE,
          null,
          OperandTypes.CHARACTER_CHARACTER,
          SqlFunctionCategory.STRING);

  private static final SqlFunction REGEXP_GROUP =
      SqlBasicFunction.create(
          "REGEXP_EXTRACT",
          ReturnTypes.VARCHAR_FORCE_NULLABLE,
          OperandTypes.family(
              List.of(SqlTypeFamily.CHARACTER, SqlTypeFamily.CHARACTER, SqlTypeFamily.INTEGER),
              index -> index == 2));
  private static final SqlFunction SPLIT_INDEX =
      SqlBasicFunction.create(
          "SPLIT_INDEX",
          ReturnTypes.VARCHAR_FORCE_NULLABLE,
          OperandTypes.family(
              SqlTypeFamily.CHARACTER, SqlTypeFamily.CHARACTER, SqlTypeFamily.INTEGER));
  private static final SqlFunction REGEXP_CHANGE =
      SqlBasicFunction.create(
          "REGEXP_REPLACE", ReturnTypes.VARCHAR_NULLABLE, OperandTypes.STRING_STRING_STRING);

  private static final SqlFunction DATE_FORMAT =
      SqlBasicFunction.create(
          "DATE_FORMAT",
          ReturnTypes.VARCHAR_NULLABLE,
          OperandTypes.family(SqlTypeFamily.TIMESTAMP, SqlTypeFamily.CHARACTER));

  public static final SqlFunction CONVERT_TZ =
      SqlBasicFunction.create(
          "CONVERT_TZ",
          ResolvedOperator.returning(DataType.DATETIME),
          OperandTypes.family(
              SqlTypeFamily.TIMESTAMP, SqlTypeFamily.CHARACTER, SqlTypeFamily.CHARACTER));

  public static final SqlFunction TO_TIMESTAMP =
      SqlBasicFunction.create(
          "TO_TIMESTAMP",
          ResolvedOperator.returning(DataType.DATETIME),
          OperandTypes.CHARACTER
              .or(OperandTypes.NUMERIC)
              .or(OperandTypes.DATETIME)
              .or(OperandTypes.CHARACTER_CHARACTER)
              .or(OperandTypes.family(Collections.nCopies(3, SqlTypeFamily.CHARACTER))));

  private static final SqlFunction UUID =
      SqlBasicFunction.create(
              RandomOperator.UUID_NAME,
              ResolvedOperator.returning(DataType.STRING),
              OperandTypes.NILADIC)
          .withDeterministic(false);

  /** {@code time AT TIME ZONE zone}, which binds more tightly than arithmetic does. */
  public static final SqlOperator AT_TIME_ZONE =
      new SqlBinaryOperator("AT TIME ZONE", SqlKind.OTHER, 70, true, null, null, null);

  /** Other names for functions, resolved before Calcite sees them. */
  static final Map<String, String> SYNONYMS =
      Map.of(
          "REGEXP_CONTAINS",
          "REGEXP_LIKE",
          "REGEXP_MATCHES",
          "REGEXP_LIKE",
          "NOW",
          "CURRENT_TIMESTAMP",
          "POW",
          "POWER",
          "SUBSTR",
          "SUBSTRING",
          "INSTR",
          "STRPOS",
          "FORMAT_TIME",
          "DATE_FORMAT",
          "CEILING",
          "CEIL");

  /** See {@link ArgumentType} for the letters of the arguments. */
  private record Signature(String arguments, Set<FunctionTrait> traits) {}

  private static final Signature UNKNOWN = new Signature("-", Set.of());

  /** By the name of the operator. */
  private static final Map<String, Signature> SIGNATURES =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  private static final List<SqlOperator> OPERATORS = new ArrayList<>();

  static {
    standard("N", "ABS SIGN MOD");
    standard("NI", "ROUND TRUNCATE");
    standard("N-", "FLOOR CEIL");
    standard(
        "F", "SQRT CBRT POWER EXP LN LOG10 SIN COS TAN COT ASIN ACOS ATAN ATAN2 DEGREES RADIANS");
    standard("L", "BITAND BITOR BITXOR BITNOT BITCOUNT");
    standard("LI", "LEFTSHIFT");
    standard("I", "RAND RAND_INTEGER", FunctionTrait.RANDOM);
    library("-", FunctionTrait.RANDOM, UUID);
    library("F", LOG, LOG2, SINH, COSH, TANH, IS_NAN, IS_INF);

    standard("S", "UPPER LOWER INITCAP ASCII CHAR_LENGTH CHARACTER_LENGTH OCTET_LENGTH ||");
    standard("S", "REPLACE", MAY_RUN_LONG);
    standard("SI", "SUBSTRING");
    standard("SSI", "OVERLAY");
    standard("SSI", "POSITION", MAY_RUN_LONG);
    standard("-S", "TRIM");
    library("S", LENGTH, LTRIM, RTRIM, REVERSE, STARTS_WITH, ENDS_WITH, FROM_HEX);
    library("S", MAY_RUN_LONG, SPLIT, STRPOS, TRANSLATE3);
    library("S", CONCAT_FUNCTION, CONCAT_WS, MD5, SHA1, SHA256, SHA512, TO_BASE64, FROM_BASE64);
    library(
        "S",
        MAY_RUN_LONG,
        REGEXP_MATCH,
        REGEXP_FIND,
        REGEXP_CHANGE,
        ILIKE,
        NOT_ILIKE,
        RLIKE,
        NOT_RLIKE);
    library("SI", LEFT, RIGHT);
    library("SI", MAY_RUN_LONG, REPEAT);
    library("SIS", MAY_RUN_LONG, LPAD, RPAD);
    library("SSI", MAY_RUN_LONG, SPLIT_PART, SPLIT_INDEX, REGEXP_GROUP);
    library("I", CHR);
    library("B", TO_HEX);

    standard("-", "PI CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP");
    standard(
        "T", "YEAR QUARTER MONTH WEEK DAYOFYEAR DAYOFMONTH DAYOFWEEK HOUR MINUTE SECOND LAST_DAY");
    standard("-T", "EXTRACT TIMESTAMPDIFF");
    standard("-LT", "TIMESTAMPADD");
    library("T", UNIX_SECONDS, UNIX_MILLIS);
    library("L", TIMESTAMP_SECONDS, TIMESTAMP_MILLIS);
    library("TS", TO_CHAR, DATE_FORMAT, CONVERT_TZ);
    library(
        "-S",
        TO_TIMESTAMP,
        ofBytes("BYTES_TO_INT", DataType.BIGINT),
        ofBytes("BYTES_TO_UINT", DataType.BIGINT),
        ofBytes("BYTES_TO_FLOAT", DataType.FLOAT));

    standard("JJ-", "JSON_VALUE JSON_QUERY JSON_EXISTS", MAY_RUN_LONG);
    standard("V", "JSON_OBJECT JSON_ARRAY", MAY_RUN_LONG);
    library("J", MAY_RUN_LONG, JSON_TYPE, JSON_DEPTH, JSON_LENGTH, JSON_KEYS, JSON_PRETTY);

    standard("A", "CARDINALITY");
    library(
        "A",
        ARRAY_LENGTH,
        ARRAY_DISTINCT,
        ARRAY_REVERSE,
        ARRAY_COMPACT,
        ARRAY_CONCAT,
        ARRAY_MAX,
        ARRAY_MIN);
    library("A-", SORT_ARRAY);
    library("AS", MAY_RUN_LONG, ARRAY_TO_STRING);
    library(
        "A-",
        ARRAY_CONTAINS,
        ARRAY_POSITION,
        adding("ARRAY_APPEND"),
        adding("ARRAY_PREPEND"),
        ARRAY_REMOVE);

    standard("-", "CAST COALESCE NULLIF");
    library("-", TRY_CAST, SAFE_CAST, NVL, IFNULL, IF, GREATEST, LEAST);

    OPERATORS.add(SqlStdOperatorTable.GROUPING);
    // Whatever has its own syntax reaches the validator without a name being looked up first.
    SqlStdOperatorTable.instance().getOperatorList().stream()
        .filter(operator -> !(operator instanceof SqlFunction))
        .forEach(OPERATORS::add);
  }

  private static final SqlOperatorTable TABLE = new OperatorList(List.copyOf(OPERATORS));

  private static final Map<String, SqlOperator> NILADIC =
      Maps.uniqueIndex(
          List.of(
              SqlStdOperatorTable.PI,
              SqlStdOperatorTable.CURRENT_DATE,
              SqlStdOperatorTable.CURRENT_TIME,
              SqlStdOperatorTable.CURRENT_TIMESTAMP,
              SqlStdOperatorTable.LOCALTIME,
              SqlStdOperatorTable.LOCALTIMESTAMP),
          SqlOperator::getName);

  private BuiltInFunctions() {}

  public static SqlOperatorTable table() {
    return TABLE;
  }

  public static boolean isBuiltIn(String name) {
    return SIGNATURES.containsKey(name);
  }

  /** The function whose name alone is a call, as CURRENT_DATE is. */
  public static Optional<SqlOperator> withoutBrackets(String name) {
    return Optional.ofNullable(NILADIC.get(name.toUpperCase(Locale.ROOT)));
  }

  /** The type that holds both an element of an array and one more value, or else the element's. */
  public static DataType commonType(RelDataType element, RelDataType value) {
    RelDataType common = SluiceTypeFactory.INSTANCE.leastRestrictive(List.of(element, value));
    return SluiceTypeFactory.toSluice(Objects.requireNonNullElse(common, element));
  }

  /** What an operator wants one of its arguments to be. */
  public static ArgumentType parameter(SqlOperator operator, int index) {
    return ArgumentType.of(SIGNATURES.getOrDefault(operator.getName(), UNKNOWN).arguments, index);
  }

  static Set<FunctionTrait> traits(String name) {
    return SIGNATURES.getOrDefault(name, UNKNOWN).traits;
  }

  /**
   * The operator of a function's name, unless only the arguments can tell, as Calcite then does.
   */
  static Optional<SqlOperator> resolve(String name) {
    String builtIn = SYNONYMS.getOrDefault(name.toUpperCase(Locale.ROOT), name);
    List<SqlOperator> overloads =
        OPERATORS.stream()
            .filter(
                operator ->
                    operator instanceof SqlFunction && operator.getName().equalsIgnoreCase(builtIn))
            .distinct()
            .toList();
    return overloads.size() == 1 ? Optional.of(overloads.get(0)) : Optional.empty();
  }

  static Set<String> scalarNames() {
    return Collections.unmodifiableSet(SIGNATURES.keySet());
  }

  /** A function that reads a number from bytes or their hex digits, in an order. */
  private static SqlFunction ofBytes(String name, DataType result) {
    return SqlBasicFunction.create(
        name,
        ResolvedOperator.returning(result),
        OperandTypes.BINARY
            .or(OperandTypes.CHARACTER)
            .or(OperandTypes.family(SqlTypeFamily.BINARY, SqlTypeFamily.CHARACTER))
            .or(OperandTypes.CHARACTER_CHARACTER));
  }

  /** Calcite's own cannot add to an array whose elements are typed at run time. */
  private static SqlFunction adding(String name) {
    return SqlBasicFunction.create(
        name,
        binding ->
            SluiceTypeFactory.INSTANCE.toCalcite(
                DataType.array(
                    commonType(
                        Objects.requireNonNullElse(
                            binding.getOperandType(0).getComponentType(),
                            binding.getOperandType(1)),
                        binding.getOperandType(1)))),
        OperandTypes.family(SqlTypeFamily.ARRAY, SqlTypeFamily.ANY));
  }

  private static void standard(String arguments, String names, FunctionTrait... traits) {
    for (String name : names.split(" ")) {
      SIGNATURES.put(name, new Signature(arguments, Set.of(traits)));
      SqlStdOperatorTable.instance().getOperatorList().stream()
          .filter(operator -> operator instanceof SqlFunction && operator.getName().equals(name))
          .forEach(OPERATORS::add);
    }
  }

  private static void library(String arguments, SqlOperator... operators) {
    library(new Signature(arguments, Set.of()), operators);
  }

  private static void library(String arguments, FunctionTrait trait, SqlOperator... operators) {
    library(new Signature(arguments, Set.of(trait)), operators);
  }

  private static void library(Signature signature, SqlOperator... operators) {
    for (SqlOperator operator : operators) {
      SIGNATURES.put(operator.getName(), signature);
      OPERATORS.add(operator);
    }
  }
}
