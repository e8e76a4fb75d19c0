package io.sluice.planner.translate;

import static java.util.Objects.requireNonNull;

import io.sluice.core.batch.Values;
import io.sluice.planner.codegen.Fallibility;
import io.sluice.planner.function.EventPatternDefinition;
import io.sluice.planner.function.FieldOperator;
import io.sluice.planner.function.TagOperator;
import io.sluice.planner.types.SluiceTypeFactory;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * Takes the conditions of an event pattern's filters apart: into what reads only the event, the
 * equalities by which a partial match is found, and the rest. Expressions are over the cross join.
 */
final class PatternFilters {
  /** A value of the tested event that must equal one of the event that another filter has taken. */
  record Equality(RexNode own, int tag, RexNode tagged) {}

  /** The lists are conjunctions. */
  record Split(List<RexNode> own, List<Equality> equalities, List<RexNode> rest) {}

  private static final Set<SqlKind> NULL_IF_ANY_IS =
      EnumSet.of(SqlKind.CAST, SqlKind.PLUS, SqlKind.MINUS, SqlKind.TIMES);

  final List<Split> splits;

  /** For each column of the key, its expression in each stream. Empty if there is no key. */
  final List<Map<Integer, RexNode>> partition = new ArrayList<>();

  private final List<Integer> streams;

  PatternFilters(EventPatternDefinition.Shape shape, List<RexNode> conditions) {
    streams = shape.streams();
    splits = conditions.stream().map(PatternFilters::split).toList();
    if (shape.pattern().startsAtEveryEvent() && splits.size() > 1) {
      List.copyOf(splits.get(1).equalities).forEach(first -> partitionBy(first.tagged));
    }
  }

  static boolean isTag(RexNode expression) {
    return expression instanceof RexCall call && call.getOperator() instanceof TagOperator;
  }

  /** The expression over the event of which a tag's marker reads it. */
  static RexNode valueOf(RexCall marker) {
    TagOperator tag = (TagOperator) marker.getOperator();
    return tag.isStruct()
        ? Expressions.REX.makeCall(
            tag.isRepeated()
                ? requireNonNull(marker.getType().getComponentType())
                : marker.getType(),
            SqlStdOperatorTable.ROW,
            marker.getOperands())
        : marker.getOperands().get(0);
  }

  private static Split split(RexNode condition) {
    Split split = new Split(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (RexNode test : RowTranslator.conjuncts(condition)) {
      // What can fail must stay behind the conditions that may guard it.
      boolean movable =
          Fallibility.cannotFail(untagged(test))
              || (split.rest.isEmpty() && split.equalities.isEmpty());
      Optional<Equality> equality =
          equality(test).filter(unused -> movable || split.rest.isEmpty());
      if (movable && tagsIn(test).isEmpty()) {
        split.own.add(test);
      } else if (equality.isPresent()) {
        split.equalities.add(equality.get());
      } else {
        split.rest.add(test);
      }
    }
    return split;
  }

  private static Optional<Equality> equality(RexNode test) {
    if (!(test instanceof RexCall call)
        || !call.isA(SqlKind.EQUALS)
        || !Expressions.find(List.of(test), RowTranslator::isUnrepeatable).isEmpty()) {
      return Optional.empty();
    }
    for (int side = 0; side < 2; side++) {
      RexNode own = call.getOperands().get(side);
      RexNode other = call.getOperands().get(1 - side);
      List<RexCall> tags = tagsIn(other);
      if (tagsIn(own).isEmpty()
          && tags.size() == 1
          && followsTag(other)
          && !own.getType().isStruct()
          && own.getType().getComponentType() == null) {
        JoinKeys keys = JoinKeys.ofFinite(own, untagged(other));
        return Optional.of(
            new Equality(
                keys.left(), ((TagOperator) tags.get(0).getOperator()).filter(), keys.right()));
      }
    }
    return Optional.empty();
  }

  /** Whether it reads nothing but single tags, and is NULL where they have no event. */
  private static boolean followsTag(RexNode value) {
    if (!(value instanceof RexCall call)) {
      return value instanceof RexLiteral;
    }
    return call.getOperator() instanceof TagOperator tag
        ? !tag.isRepeated()
        : (call.isA(NULL_IF_ANY_IS) || call.getOperator() instanceof FieldOperator)
            && call.getOperands().stream().allMatch(PatternFilters::followsTag);
  }

  private static List<RexCall> tagsIn(RexNode expression) {
    return Expressions.find(List.of(expression), PatternFilters::isTag);
  }

  private static RexNode untagged(RexNode expression) {
    return Expressions.replace(
            List.of(expression), part -> isTag(part) ? valueOf((RexCall) part) : null)
        .get(0);
  }

  /** Makes a value of the first event a column of the key, if all other filters ask for it. */
  private void partitionBy(RexNode value) {
    Map<Integer, RexNode> key = new HashMap<>(Map.of(streams.get(0), value));
    List<Equality> used = new ArrayList<>();
    for (int filter = 1; filter < splits.size(); filter++) {
      int stream = streams.get(filter);
      Optional<Equality> found =
          splits.get(filter).equalities.stream()
              .filter(
                  equal ->
                      equal.tagged.equals(key.get(streams.get(equal.tag)))
                          && equal.own.equals(key.getOrDefault(stream, equal.own)))
              .findFirst();
      if (found.isEmpty()) {
        return;
      }
      key.put(stream, found.get().own);
      used.add(found.get());
    }
    partition.add(key);
    for (int filter = 1; filter < splits.size(); filter++) {
      Equality equality = used.get(filter - 1);
      // Only the first tag is sure to have an event. A key that is NULL equals none.
      if (equality.tag == 0) {
        splits.get(filter).equalities.remove(equality);
        splits
            .get(filter)
            .own
            .add(
                Values.mayHaveNan(SluiceTypeFactory.toSluice(equality.own.getType()))
                    ? Expressions.equalsItself(equality.own)
                    : Expressions.REX.makeCall(SqlStdOperatorTable.IS_NOT_NULL, equality.own));
      }
    }
  }
}
