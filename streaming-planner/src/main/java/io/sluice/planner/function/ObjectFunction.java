package io.sluice.planner.function;

import com.google.common.base.Splitter;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.TypeKind;
import io.sluice.planner.statement.SqlText;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;

/** The functions on objects and JSON paths. They take every argument as JSON would have it. */
public enum ObjectFunction {
  KEYS("object", DataType.array(DataType.STRING)),
  OBJECT_VALUES("object", DataType.array(DataType.ANY)),
  VALUES("object", DataType.array(DataType.ANY)),
  ITEMS("object", DataType.array(DataType.ANY)),
  OBJ_TO_KVPAIR_ARRAY("object", DataType.array(DataType.ANY)),
  OBJECT("keys, values", DataType.ANY),
  ZIP("items", DataType.ANY),
  KVPAIR_ARRAY_TO_OBJ("pairs", DataType.ANY),
  OBJECT_CONSTRUCT("key, value, ...", DataType.ANY),
  OBJECT_CONCAT("object, object, ...", DataType.ANY),
  ERASE("object, key, ...", DataType.ANY),
  OBJECT_PICK("object, key, ...", DataType.ANY),
  TO_JSON("value", DataType.STRING),
  PARSE_JSON("text", DataType.ANY),
  JSON_PATH_QUERY("object, path", DataType.ANY),
  JSON_PATH_QUERY_FIRST("object, path", DataType.ANY),
  JSON_PATH_EXISTS("object, path", DataType.BOOLEAN),

  // No name in a query reaches the rest.
  /** The argument of MERGE_AGG as an ANY. A STRUCT has no key for a field that is NULL. */
  MERGEABLE("value", DataType.ANY),
  WITHOUT_NULLS("object", DataType.ANY),
  CHANGED_ENTRIES("prefix, now, before", DataType.ANY),
  EDITED_DOCUMENT("document, dropped, ...", DataType.STRING);

  private final String signature;

  @SuppressWarnings("ImmutableEnumChecker") // A DataType never changes.
  private final DataType result;

  ObjectFunction(String signature, DataType result) {
    this.signature = signature;
    this.result = result;
  }

  /** Those that a query can call. */
  static Set<ObjectFunction> callable() {
    return EnumSet.range(KEYS, JSON_PATH_EXISTS);
  }

  static Optional<SqlOperator> named(String name) {
    return callable().stream()
        .filter(function -> function.name().equalsIgnoreCase(name))
        .findFirst()
        .map(Call::new);
  }

  public SqlNode call(SqlParserPos position, List<SqlNode> arguments) {
    return new Call(this).createCall(position, arguments);
  }

  FunctionDescription describe() {
    int required = parameters().size();
    return new FunctionDescription(
        name(), false, Collections.nCopies(required, DataType.ANY), required, isVariadic(), result);
  }

  private boolean isVariadic() {
    return signature.endsWith("...");
  }

  private List<String> parameters() {
    return Splitter.on(", ").splitToList(signature.replace(", ...", ""));
  }

  private boolean takes(List<RelDataType> arguments) {
    List<String> parameters = parameters();
    int count = arguments.size();
    if (count < parameters.size()
        || (count > parameters.size() && !isVariadic())
        || (this == OBJECT_CONSTRUCT && count % 2 != 0)) {
      return false;
    }
    return IntStream.range(0, count)
        .allMatch(
            index ->
                fits(
                    this == OBJECT_CONSTRUCT
                        ? parameters.get(index % 2)
                        : parameters.get(Math.min(index, parameters.size() - 1)),
                    SluiceTypeFactory.toSluice(arguments.get(index)).kind(),
                    arguments.get(index).getSqlTypeName() == SqlTypeName.NULL));
  }

  private boolean fits(String parameter, TypeKind kind, boolean isNull) {
    boolean ofPath = signature.endsWith("path");
    return isNull
        || kind == TypeKind.ANY
        || switch (parameter) {
          case "object" ->
              kind == TypeKind.STRUCT
                  || kind == TypeKind.STRING
                  || (ofPath && kind == TypeKind.ARRAY);
          case "keys", "values", "items", "pairs" -> kind == TypeKind.ARRAY;
          case "key" ->
              kind == TypeKind.STRING || (kind == TypeKind.ARRAY && this != OBJECT_CONSTRUCT);
          case "text", "path" -> kind == TypeKind.STRING;
          default -> true;
        };
  }

  /** The operator of one of these functions. */
  public static final class Call extends ResolvedOperator {
    private final ObjectFunction function;

    private Call(ObjectFunction function) {
      super(function.name());
      this.function = function;
    }

    public ObjectFunction function() {
      return function;
    }

    @Override
    public RelDataType inferReturnType(SqlOperatorBinding binding) {
      List<RelDataType> types = binding.collectOperandTypes();
      if (binding instanceof SqlCallBinding call && !function.takes(types)) {
        throw SqlText.invalid(
            call.getCall().getParserPosition(),
            "write %s(%s); it cannot take the arguments %s"
                .formatted(
                    function,
                    function.signature,
                    types.stream().map(SluiceTypeFactory::toSluice).toList()));
      }
      return SluiceTypeFactory.INSTANCE.toCalcite(function.result);
    }
  }
}
