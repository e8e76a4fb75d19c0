package io.sluice.planner.translate;

import io.sluice.core.join.Join;
import io.sluice.core.lookup.LookupSpec;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import io.sluice.planner.catalog.StreamSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/** Plans the join of a stream with a lookup table. */
final class LookupTranslator {
  private LookupTranslator() {}

  static boolean isTable(Relation relation) {
    return relation.source() instanceof RowSource.Unread unread && unread.stream().isTable();
  }

  private static boolean isNullWhenPadded(RexNode column) {
    return Strong.isNull(column, Expressions.inputsOf(List.of(column)));
  }

  /** The columns are the left side's and then the right side's, whichever is the table. */
  static Relation join(
      Relation left,
      Relation right,
      Join.Type type,
      JoinPredicates predicates,
      ImmutableBitSet needed) {
    boolean tableFirst = isTable(left) && !isTable(right);
    Relation stream = tableFirst ? right : left;
    Relation table = tableFirst ? left : right;
    StreamSchema schema = ((RowSource.Unread) table.source()).stream();
    boolean outer = tableFirst ? type.padsRightRows() : type.padsLeftRows();
    if ((tableFirst ? type.padsLeftRows() : type.padsRightRows())
        || (outer && !table.columns().stream().allMatch(LookupTranslator::isNullWhenPadded))) {
      throw new SluiceException(
          ErrorCode.UNSUPPORTED_QUERY,
          "An outer join with the table "
              + schema.name()
              + " must keep the stream's rows, and name the table directly: FROM stream LEFT JOIN "
              + schema.name());
    }

    OperatorInputs inputs = new OperatorInputs();
    List<Integer> streamKeys = new ArrayList<>();
    List<Integer> tableKeys = new ArrayList<>();
    List<RexNode> rest = new ArrayList<>(predicates.onPairs());

    for (JoinPredicates.Equality equality : predicates.equalities()) {
      RexNode value = stream.resolve(tableFirst ? equality.right() : equality.left());
      RexNode key = table.resolve(tableFirst ? equality.left() : equality.right());
      boolean widened =
          key.isA(SqlKind.CAST)
              && SqlTypeUtil.isIntType(key.getType())
              && SqlTypeUtil.isIntType(((RexCall) key).getOperands().get(0).getType());
      if ((widened ? ((RexCall) key).getOperands().get(0) : key) instanceof RexInputRef column
          && !tableKeys.contains(column.getIndex())) {
        tableKeys.add(column.getIndex());
        RexNode converted = Expressions.cast(value, column.getType());
        if (converted.equals(value)) {
          rest.remove(equality.whole());
        } else {
          // A value that the column cannot hold finds nothing, and the equality still judges the
          // rest.
          converted =
              Expressions.REX.makeAbstractCast(
                  SqlParserPos.ZERO, converted.getType(), JoinKeys.comparable(value, column), true);
        }
        streamKeys.add(inputs.add(converted));
      }
    }

    ImmutableBitSet used = needed.union(Expressions.inputsOf(rest));
    List<RexNode> streamColumns =
        inputs.addWhole(
            stream.columns(), tableFirst ? Expressions.after(used, left.columns().size()) : used);
    RowSource.Planned rows = stream.compute(inputs.columns());
    UnaryOperator<RexNode> inPair = expression -> RexUtil.shift(expression, rows.fields().size());
    List<RexNode> tableColumns = table.columns().stream().map(inPair).toList();
    List<RexNode> columns =
        tableFirst
            ? Expressions.concat(tableColumns, streamColumns)
            : Expressions.concat(streamColumns, tableColumns);
    List<RexNode> conditions =
        Expressions.concat(
            table.conditions().stream().map(inPair).toList(), Expressions.resolve(rest, columns));
    Join join =
        new Join(
            outer ? Join.Type.LEFT : Join.Type.INNER,
            rows.fields(),
            schema.columns(),
            streamKeys,
            tableKeys,
            JoinTranslator.condition(conditions, rows.fields(), schema.columns()));
    LookupSpec lookup = new LookupSpec(schema.name(), join, rows.traits().changing());
    return Relation.of(
        new RowSource.Planned(
            rows.feeding(lookup), join.outputFields(), rows.roles(), rows.traits()),
        columns);
  }
}
