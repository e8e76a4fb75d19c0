package io.sluice.core.window;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Aggregates the events of each window by key.
 *
 * <p>Input: events with the columns {@code input}, which only enter. Output: the key columns, one
 * column for each call, then {@code window_start} and {@code window_end} (DATETIME). Each window is
 * one update, given when it closes; windows come in the order of their ends, and an empty one gives
 * nothing. The rows are points at {@code window_end - 1}.
 */
public record WindowAggregateSpec(
    Window window, List<Field> input, List<Integer> keys, List<AggregateCall> calls)
    implements OperatorSpec {
  public WindowAggregateSpec {
    input = List.copyOf(input);
    keys = List.copyOf(keys);
    calls = List.copyOf(calls);
  }

  public List<Field> outputFields() {
    List<Field> fields = new ArrayList<>(Keys.fields(input, keys));
    calls.forEach(call -> fields.add(call.resultField(input)));
    fields.add(new Field("window_start", DataType.DATETIME));
    fields.add(new Field("window_end", DataType.DATETIME));
    return fields;
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    Window.Tumble tumble = (Window.Tumble) window;
    Grid grid =
        new Grid(tumble.size(), tumble.size(), tumble.size(), tumble.offset(), tumble.zone());
    return new PaneOperator(this, grid, context, output);
  }

  @Override
  public boolean usesTime() {
    return true;
  }

  @Override
  public String explain() {
    return "WindowAggregate %s by %s: %s"
        .formatted(
            window.explain(),
            Keys.names(input, keys),
            calls.stream().map(call -> call.explain(input)).collect(Collectors.joining(", ")));
  }
}
