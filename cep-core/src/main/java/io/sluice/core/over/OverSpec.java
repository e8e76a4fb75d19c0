package io.sluice.core.over;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.grouping.GroupAggregateSpec;
import io.sluice.core.grouping.Sliding;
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
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * {@code OVER (PARTITION BY ... ORDER BY time)}. Input: events that only enter, taken in order of
 * time once the CTI has reached them, or passed them if any frame is a RANGE. Output: for each
 * event, as a point at its start and an update of its own, the input columns and then one for each
 * call. A late event is taken at once if it is in order for its partition.
 *
 * @param ttl see {@link StateTtl}. If every call has a bounded RANGE, a partition may go once its
 *     frames are empty, and this is not used.
 */
public record OverSpec(List<Field> input, List<Integer> partition, List<OverCall> calls, long ttl)
    implements OperatorSpec {
  public OverSpec {
    input = List.copyOf(input);
    partition = List.copyOf(partition);
    calls = List.copyOf(calls);
  }

  public List<Field> outputFields() {
    List<Field> fields = new ArrayList<>(input);
    calls.forEach(call -> fields.add(call.resultField(input)));
    return fields;
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    if (LagOperator.canRun(this)) {
      return new LagOperator(this, context, output);
    }
    Optional<Sliding> sliding = sliding();
    if (sliding.isEmpty()) {
      return new OverOperator(this, context, output);
    }
    List<AggregateCall> aggregates =
        calls.stream().map(call -> ((OverCall.Aggregate) call).call()).toList();
    return new SlidingFrameOperator(
        new GroupAggregateSpec(
            input,
            partition,
            aggregates,
            GroupAggregateSpec.Shape.PER_EVENT,
            true,
            false,
            StateTtl.FOREVER),
        sliding.get(),
        context,
        output);
  }

  /** The one window that all the frames are, if events leave it as they entered, late ones too. */
  private Optional<Sliding> sliding() {
    if (!(calls.get(0) instanceof OverCall.Aggregate first)
        || !calls.stream()
            .allMatch(
                call ->
                    call instanceof OverCall.Aggregate each && each.frame().equals(first.frame()))
        || first.frame().to() != 0
        || first.frame().from() == OverFrame.UNBOUNDED) {
      return Optional.empty();
    }

    return !first.frame().range() && partition.isEmpty() && ttl == StateTtl.FOREVER
        ? Optional.of(Sliding.length(first.frame().from() + 1))
        : Optional.empty();
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = inputs.get(0);
    return StateDescriptor.of("over", 1, inputs)
        .with("columns", rows.columns())
        .with("key", partition)
        .with("functions", calls.stream().map(call -> call.describe(rows)).toList())
        .with("TTL", ttl)
        .giving(outputFields());
  }

  @Override
  public Sharding sharding() {
    return Sharding.by(input, partition);
  }

  @Override
  public String explain() {
    return "Over by %s: %s%s"
        .formatted(
            Keys.names(input, partition),
            calls.stream()
                .map(call -> call.resultField(input).name())
                .collect(Collectors.joining(", ")),
            StateTtl.explain(ttl));
  }
}
