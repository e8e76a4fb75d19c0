package io.sluice.planner.analysis;

import static org.apache.calcite.util.Static.RESOURCE;

import io.sluice.core.spi.DataType;
import io.sluice.planner.function.BuiltInFunctions;
import io.sluice.planner.limit.Planning;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.IdentityHashMap;
import java.util.List;
import org.apache.calcite.prepare.CalciteCatalogReader;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.runtime.Resources;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SelectNamespace;
import org.apache.calcite.sql.validate.SqlMonotonicity;
import org.apache.calcite.sql.validate.SqlValidatorException;
import org.apache.calcite.sql.validate.SqlValidatorImpl;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.util.Util;
import org.jspecify.annotations.Nullable;

/** Calcite's validator, for queries in which it sees each OVER as a scalar call. */
final class Validator extends SqlValidatorImpl {
  private static final class QualifyWithoutOver extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private static final class AsofOnExpressions extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final IdentityHashMap<SqlNodeList, Boolean> aggregating = new IdentityHashMap<>();

  Validator(CalciteCatalogReader reader, Config config) {
    super(BuiltInFunctions.table(), reader, SluiceTypeFactory.INSTANCE, config);
  }

  /** Calcite asks for each item of the select list, and each time searches them all. */
  @Override
  public boolean isAggregate(SqlSelect select) {
    return select.getGroup() != null
        || select.getHaving() != null
        || aggregating.computeIfAbsent(select.getSelectList(), unused -> super.isAggregate(select));
  }

  /**
   * Nothing here uses monotonicity, for which Calcite follows every path through the subqueries.
   */
  @Override
  protected SelectNamespace createSelectNamespace(SqlSelect select, SqlNode enclosing) {
    return new SelectNamespace(this, select, enclosing) {
      @Override
      public SqlMonotonicity getMonotonicity(String column) {
        return SqlMonotonicity.NOT_MONOTONIC;
      }
    };
  }

  /** Calcite asks this of every name that it visits. The rewriter has made the calls already. */
  @Override
  public @Nullable SqlCall makeNullaryCall(SqlIdentifier name) {
    Planning.check();
    return null;
  }

  /** The last of Calcite's checks is for an OVER of its own kind. */
  @Override
  protected void validateQualifyClause(SqlSelect select) {
    try {
      super.validateQualifyClause(select);
    } catch (QualifyWithoutOver expected) {
      // Every other check has passed.
    }
  }

  @Override
  public CalciteContextException newValidationError(
      SqlNode node, Resources.ExInst<SqlValidatorException> problem) {
    // A resource's template is its identity, as Calcite does not show its key.
    if (problem.raw().equals(RESOURCE.qualifyExpressionMustContainWindowFunction("").raw())) {
      throw new QualifyWithoutOver();
    }
    if (problem.raw().equals(RESOURCE.asofConditionMustBeComparison().raw())
        || problem.raw().equals(RESOURCE.asofMatchMustBeComparison().raw())) {
      throw new AsofOnExpressions();
    }
    return super.newValidationError(node, problem);
  }

  /** Calcite's last checks admit only plain columns to an ASOF JOIN. The translator has its own. */
  @Override
  protected void validateJoin(SqlJoin join, SqlValidatorScope scope) {
    try {
      super.validateJoin(join, scope);
    } catch (AsofOnExpressions expected) {
      // Every other check has passed.
    }
  }

  /** Calcite takes a STRUCT here for the row of a subquery. */
  @Override
  protected void validateWhereOrOn(SqlValidatorScope scope, SqlNode condition, String clause) {
    try {
      super.validateWhereOrOn(scope, condition, clause);
    } catch (IllegalStateException e) {
      RelDataType type = getValidatedNodeTypeIfKnown(condition);
      if (type == null || !type.isStruct()) {
        throw e;
      }
    }
    if (deriveType(scope, condition).isStruct()) {
      throw SqlNodes.invalid(
          condition, clause + " takes a condition, and this is a STRUCT; test one of its fields");
    }
  }

  /** Calcite's TIMESTAMPDIFF is an INT, which 25 days in milliseconds overflow. */
  @Override
  public RelDataType deriveType(SqlValidatorScope scope, SqlNode expression) {
    Planning.check();
    if (expression instanceof SqlCall call && getValidatedNodeTypeIfKnown(call) == null) {
      checkBeforeCalcite(scope, call);
    }
    RelDataType type = super.deriveType(scope, expression);
    if (expression.getKind() == SqlKind.TIMESTAMP_DIFF) {
      type =
          typeFactory.createTypeWithNullability(
              typeFactory.createSqlType(SqlTypeName.BIGINT), type.isNullable());
      setValidatedNodeType(expression, type);
    }
    return type;
  }

  /** Types or refuses the calls on which Calcite would fail in its own terms. */
  private void checkBeforeCalcite(SqlValidatorScope scope, SqlCall call) {
    switch (call.getKind()) {
      case ARRAY_VALUE_CONSTRUCTOR -> {
        List<RelDataType> types =
            call.getOperandList().stream().map(element -> deriveType(scope, element)).toList();
        RelDataType common =
            types.stream().anyMatch(Validator::hasAny) ? typeFactory.leastRestrictive(types) : null;
        if (common != null) {
          setValidatedNodeType(call, typeFactory.createArrayType(common, -1));
        }
      }
      case ITEM -> {
        if (deriveType(scope, call.operand(0)).isStruct()
            && !(call.operand(1) instanceof SqlLiteral)) {
          throw SqlNodes.invalid(call, "a field of a STRUCT is read by its name, as in value.name");
        }
      }
      case SCALAR_QUERY -> {
        RelDataType row = deriveType(scope, call.operand(0));
        if (row.isStruct() && row.getFieldCount() > 1) {
          throw SqlNodes.invalid(
              call,
              "a subquery that stands for a value must select one column, and this one has "
                  + row.getFieldCount());
        }
      }
      case ARRAY_TO_STRING -> {
        // With a text for NULL, Calcite takes only arrays of text.
        if (call.operandCount() == 3
            && SqlTypeUtil.isArray(deriveType(scope, call.operand(0)))
            && Util.skip(call.getOperandList()).stream()
                .allMatch(text -> SqlTypeUtil.isCharacter(deriveType(scope, text)))) {
          setValidatedNodeType(call, SluiceTypeFactory.INSTANCE.toCalcite(DataType.STRING));
        }
      }
      case TIMESTAMP_DIFF -> {
        if (call.operandCount() == 3
            && Util.skip(call.getOperandList()).stream()
                    .filter(time -> deriveType(scope, time).getSqlTypeName() == SqlTypeName.TIME)
                    .count()
                == 1) {
          throw SqlNodes.invalid(
              call, "a TIME has no date, so its distance is only that to another TIME");
        }
      }
      case FLOOR, CEIL -> {
        if (call.operandCount() == 1
            && SqlTypeUtil.isInterval(deriveType(scope, call.operand(0)))) {
          throw SqlNodes.invalid(
              call,
              call.getKind() + " takes a number, or a time and a unit as in FLOOR(ts TO HOUR)");
        }
      }
      default -> {}
    }
  }

  private static boolean hasAny(RelDataType type) {
    RelDataType element = type.getComponentType();
    return SluiceTypeFactory.isAny(type)
        || (element != null && hasAny(element))
        || (type.isStruct()
            && type.getFieldList().stream().anyMatch(field -> hasAny(field.getType())));
  }
}
