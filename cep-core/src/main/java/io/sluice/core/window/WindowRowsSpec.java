package io.sluice.core.window;

import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.Field;
import java.util.List;

/**
 * Gives the events of each window when it closes, in order of time. Output: the input columns,
 * {@code window_start}, {@code window_end}. See {@link WindowSpec} for the rest.
 */
public record WindowRowsSpec(
    Window window, List<Field> input, int visible, List<Integer> shardColumns)
    implements WindowSpec {
  public WindowRowsSpec {
    input = List.copyOf(input);
    shardColumns = List.copyOf(shardColumns);
  }

  public WindowRowsSpec(Window window, List<Field> input, int visible) {
    this(window, input, visible, window.partition());
  }

  /** For a fixed window, whose events are then in order only among those with equal values here. */
  public WindowRowsSpec shardedBy(List<Integer> columns) {
    return new WindowRowsSpec(window, input, visible, columns);
  }

  @Override
  public List<Field> outputFields() {
    return WindowOutput.withBounds(input);
  }

  @Override
  public Sharding sharding() {
    return Sharding.by(input, shardColumns);
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = inputs.get(0);
    return StateDescriptor.of("window-rows", 1, inputs)
        .with("window", window.describe())
        .with("columns", rows.columns())
        .with("key", shardColumns)
        .giving(outputFields());
  }

  @Override
  public String explain() {
    return "WindowRows " + window.explain();
  }
}
