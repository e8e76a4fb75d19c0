package io.sluice.core.window;

import io.sluice.core.aggregate.AggregateCall;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.Field;
import io.sluice.core.state.Keys;
import java.util.ArrayList;
import java.util.List;

/**
 * Aggregates the events of each window by key. Output: the key columns, one column for each call,
 * {@code window_start}, {@code window_end}. See {@link WindowSpec} for the rest.
 *
 * @param lifetimes whether the input may hold interval or edge events; if not, fixed windows keep
 *     only a running value for each pane and key
 */
public record WindowAggregateSpec(
    Window window,
    List<Field> input,
    List<Integer> keys,
    List<AggregateCall> calls,
    int visible,
    boolean lifetimes)
    implements WindowSpec {
  public WindowAggregateSpec {
    input = List.copyOf(input);
    keys = List.copyOf(keys);
    calls = List.copyOf(calls);
  }

  /** For points that are all visible. */
  public WindowAggregateSpec(
      Window window, List<Field> input, List<Integer> keys, List<AggregateCall> calls) {
    this(window, input, keys, calls, ALL_VISIBLE, false);
  }

  @Override
  public List<Field> outputFields() {
    List<Field> fields = new ArrayList<>(Keys.fields(input, keys));
    calls.forEach(call -> fields.add(call.resultField(input)));
    return WindowOutput.withBounds(fields);
  }

  /** Whether it keeps running values for stretches of time, and nothing for each event. */
  boolean hasPanes() {
    return window instanceof Window.Fixed && !lifetimes;
  }

  /** Whether no event waits for the CTI. */
  boolean takesAtOnce() {
    return hasPanes() && calls.stream().noneMatch(AggregateCall::dependsOnOrder);
  }

  /** Sessions that may share a group must share a shard. */
  @Override
  public List<Integer> shardColumns() {
    return window instanceof Window.Fixed
        ? keys
        : window.partition().stream().filter(keys::contains).toList();
  }

  @Override
  public Sharding sharding() {
    return Sharding.by(input, shardColumns(), Sharding.picked(keys));
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = inputs.get(0);
    return StateDescriptor.of("window-aggregate", 1, inputs)
        .with("window", window.describe())
        .with("key", rows.columns(keys))
        .with("aggregates", AggregateCall.describe(calls, rows))
        .with("use of panes", hasPanes())
        .with("columns", takesAtOnce() ? List.of() : rows.columns())
        .giving(outputFields());
  }

  @Override
  public String explain() {
    return "WindowAggregate %s by %s: %s"
        .formatted(window.explain(), Keys.names(input, keys), AggregateCall.explain(calls, input));
  }
}
