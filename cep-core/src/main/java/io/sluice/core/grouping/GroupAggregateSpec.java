package io.sluice.core.grouping;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.keyed.StateTtl;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.util.ArrayList;
import java.util.List;

/**
 * GROUP BY with no window; with no calls, DISTINCT. Each update of the input gives one update at
 * once, whose removals come first and whose rows are points at the input's start (a late one's: at
 * the CTI). The columns depend on the shape.
 *
 * <p>If a call depends on order and the input only enters, events are taken in order of time once
 * the CTI has reached them, and a late one counts at its own time. With removals, their order is
 * that of {@code timeColumn}, and then that of the input.
 *
 * @param inputRemovals whether the input may hold removals
 * @param outputRemovals whether the removal rows are wanted; leaving them out halves the work
 * @param ttl see {@link StateTtl}
 * @param timeColumn a column of whole numbers that is never NULL, or {@link #NO_TIME}
 */
public record GroupAggregateSpec(
    List<Field> input,
    List<Integer> keys,
    List<AggregateCall> calls,
    Shape shape,
    boolean inputRemovals,
    boolean outputRemovals,
    long ttl,
    int timeColumn)
    implements OperatorSpec {

  public static final int NO_TIME = -1;

  /** The rows that an update gives. */
  public enum Shape {
    /**
     * Columns: the keys, then the calls. For each touched group, its previous row is removed if it
     * had one, and its new row enters unless it is empty. With no calls, only groups that appear or
     * vanish give a row.
     */
    RELATIONAL,
    /**
     * Columns: the keys, then the calls. For each touched group, always one removal with the
     * previous values and one row with the new; those of an empty group are 0 and NULL.
     */
    PER_GROUP,

    /** As PER_GROUP for no keys, and the row for no events enters at the start. */
    TOTAL,

    /**
     * Columns: the input's, then the calls. Each leaving event is removed and each entering event
     * enters, in event order, with its group's values after the update.
     */
    PER_EVENT
  }

  public GroupAggregateSpec {
    input = List.copyOf(input);
    keys = List.copyOf(keys);
    calls = List.copyOf(calls);
  }

  public GroupAggregateSpec(
      List<Field> input,
      List<Integer> keys,
      List<AggregateCall> calls,
      Shape shape,
      boolean inputRemovals,
      boolean outputRemovals,
      long ttl) {
    this(input, keys, calls, shape, inputRemovals, outputRemovals, ttl, NO_TIME);
  }

  public List<Field> outputFields() {
    List<Field> fields =
        new ArrayList<>(shape == Shape.PER_EVENT ? input : Keys.fields(input, keys));
    fields.addAll(resultFields());
    return fields;
  }

  /**
   * Whether its operator works as a {@link GroupCache}. A TTL needs every group's timer in the
   * heap.
   */
  public boolean canEvict() {
    return !keys.isEmpty() && ttl == StateTtl.FOREVER;
  }

  List<Field> resultFields() {
    return calls.stream().map(call -> call.resultField(input)).toList();
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new GroupAggregateOperator(this, context, output);
  }

  /** A TTL alone does not count: late events are taken, and the CTI is still needed. */
  @Override
  public boolean usesTime() {
    return !inputRemovals && calls.stream().anyMatch(AggregateCall::dependsOnOrder);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = inputs.get(0);
    boolean perEvent = shape == Shape.PER_EVENT;
    boolean wholeRows = perEvent || calls.stream().anyMatch(AggregateCall::dependsOnOrder);
    return StateDescriptor.of("grouping", 1, inputs)
        .with("key", rows.columns(keys))
        .with("aggregates", AggregateCall.describe(calls, rows))
        .with("columns", wholeRows ? rows.columns() : List.of())
        .with("form of result", shape)
        .with("removals", inputRemovals, perEvent && outputRemovals)
        .with("TTL", ttl)
        .giving(outputFields());
  }

  @Override
  public Sharding sharding() {
    return shape == Shape.PER_EVENT
        ? Sharding.by(input, keys)
        : Sharding.by(input, keys, Sharding.picked(keys));
  }

  @Override
  public String explain() {
    String names = Keys.names(input, keys);
    return (calls.isEmpty()
            ? "Distinct " + names
            : "Aggregate by " + names + ": " + AggregateCall.explain(calls, input))
        + StateTtl.explain(ttl);
  }
}
