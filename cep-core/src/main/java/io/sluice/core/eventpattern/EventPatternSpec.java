package io.sluice.core.eventpattern;

import io.sluice.core.batch.Column;
import io.sluice.core.batch.LongColumn;
import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.pattern.Program;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.state.Keys;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Finds the matches of an event pattern. The input has the events of all its streams, each in
 * columns of its own. A match has the time of the event or timer that completed it.
 *
 * @param partition the key, if the pattern {@link EventPattern#startsAtEveryEvent} and a match has
 *     only events of one key
 * @param distinctKeys for the number of each EVERY-DISTINCT, its keys
 * @param results one for each output field
 */
public record EventPatternSpec(
    List<Field> input,
    List<Integer> partition,
    EventPattern pattern,
    List<EventFilter> filters,
    SortedMap<Integer, TagFormula> distinctKeys,
    List<TagValue> results,
    List<Field> outputFields)
    implements OperatorSpec {

  /**
   * What an event must be like, and what a match keeps of it.
   *
   * @param passes the BOOLEAN column that is true if the event is of this filter's stream, and
   *     meets the conditions that read nothing else
   * @param keys columns that must equal the {@code wanted} values of earlier events
   * @param condition the rest of the conditions
   * @param kept the columns that later filters or the result read
   */
  public record EventFilter(
      String name,
      int passes,
      List<Integer> keys,
      List<TagValue> wanted,
      @Nullable TagFormula condition,
      List<Integer> kept)
      implements Serializable {
    boolean isPassedBy(Column[] input, int row) {
      LongColumn column = (LongColumn) input[passes];
      return column.values()[row] != 0 && !column.isNull(row);
    }

    SluiceException overLimit(long limit) {
      return new SluiceException(
          ErrorCode.LIMIT_EXCEEDED,
          ("More than %d partial matches of one key wait for %s (--max-partial-matches); end them"
                  + " with timer:within or AND NOT, or compare a key with = in its filter")
              .formatted(limit, name));
    }
  }

  /**
   * A value of the event that a filter has taken, or if {@code repeated} an array with those of
   * all.
   *
   * @param column a place among the filter's kept columns; for {@link #TESTED}, an input column
   */
  public record TagValue(int filter, int column, boolean repeated) implements Serializable {
    /** Stands for the filter that is testing an event. */
    public static final int TESTED = -1;
  }

  /** A program whose input columns, the {@code fields}, hold the {@code values}. */
  public record TagFormula(
      List<TagValue> values, List<Field> fields, Program program, List<Field> outputs)
      implements Serializable {}

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new EventPatternOperator(this, context, output);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    List<ColumnLineage> output = new ArrayList<>();
    for (TagValue value : results) {
      output.add(
          ColumnLineage.of(
              outputFields.get(output.size()).type(), "#" + value.filter() + "." + value.column()));
    }
    return StateDescriptor.of("event-pattern", 1, inputs)
        .with("pattern", pattern.spell(Integer::toString))
        .with("columns", inputs.get(0).columns())
        .with("key", partition)
        .with("kind of conditions", AnswerMatcher.runs(this))
        .with("columns of tags", filters.stream().map(EventFilter::kept).toList())
        .with(
            "keys of every-distinct",
            distinctKeys.values().stream()
                .map(keys -> keys.outputs().stream().map(Field::type).toList())
                .toList())
        .passing(output);
  }

  @Override
  public Sharding sharding() {
    return Sharding.by(input, partition, column -> Sharding.NO_ORIGIN);
  }

  @Override
  public String explain() {
    return "Match the event pattern "
        + pattern.spell(filter -> filters.get(filter).name())
        + (partition.isEmpty() ? "" : " by " + Keys.names(input, partition));
  }
}
