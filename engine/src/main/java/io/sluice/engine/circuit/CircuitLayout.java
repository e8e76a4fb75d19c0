package io.sluice.engine.circuit;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.state.StateReader;
import io.sluice.core.state.StateWriter;
import io.sluice.planner.plan.Plan;
import io.sluice.planner.plan.StateLayout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * The structure of what a {@link Circuit} saves.
 *
 * @param inputs for each scan, the name of what it reads and the columns that are kept of that
 * @param columns the types of a view's rows; none for a standing query
 */
public record CircuitLayout(StateLayout operators, List<Field> inputs, List<DataType> columns) {
  public static CircuitLayout of(Blueprint blueprint, StateLayout operators) {
    Plan plan = blueprint.plan();
    return new CircuitLayout(
        operators,
        plan.everyScan()
            .map(
                scan ->
                    new Field(
                        scan.stream().displayName(),
                        DataType.struct(Circuit.keptColumns(blueprint, scan).orElse(List.of()))))
            .sorted(Comparator.comparing(Field::name))
            .toList(),
        blueprint.kept().isEmpty() ? List.of() : plan.columns().stream().map(Field::type).toList());
  }

  public static CircuitLayout read(StateReader state) {
    StateLayout operators = StateLayout.read(state);
    List<Field> inputs = state.readType().fields();
    List<DataType> columns = new ArrayList<>();
    for (int left = state.readInt(); left > 0; left--) {
      columns.add(state.readType());
    }
    return new CircuitLayout(operators, inputs, columns);
  }

  public void write(StateWriter state) {
    operators.write(state);
    state.writeType(DataType.struct(inputs));
    state.writeInt(columns.size());
    columns.forEach(state::writeType);
  }

  /** Why a circuit of this layout cannot take over what one of the other has saved. */
  public Optional<String> misfit(CircuitLayout saved) {
    if (!inputs.equals(saved.inputs)) {
      return Optional.of("it has other inputs now");
    }
    return operators
        .misfit(saved.operators)
        .or(
            () ->
                columns.equals(saved.columns)
                    ? Optional.empty()
                    : Optional.of("its rows had the types " + saved.columns));
  }
}
