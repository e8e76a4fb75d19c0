package io.sluice.core.unnest;

import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Lineage;
import io.sluice.core.layout.StateDescriptor;
import io.sluice.core.operator.Operator;
import io.sluice.core.operator.OperatorContext;
import io.sluice.core.operator.OperatorSpec;
import io.sluice.core.operator.Receiver;
import io.sluice.core.operator.Sharding;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives a row for each element of an array.
 *
 * <p>Output: the input columns; then the element, or with {@code spread} each of its fields; then
 * with {@code ordinality} its position from 1 (INTEGER). The rows keep their event's lifetime and
 * marks, and are in its update.
 *
 * @param column an ARRAY, or an ANY, of which a value that is no list is a row error
 * @param spread whether the elements, which must then be STRUCTs, give a column for each field
 * @param outer whether an empty or NULL array gives one row, with NULL in the added columns
 */
public record UnnestSpec(
    List<Field> input, int column, boolean spread, boolean ordinality, boolean outer)
    implements OperatorSpec {
  public UnnestSpec {
    input = List.copyOf(input);
  }

  public List<Field> outputFields() {
    List<Field> fields = new ArrayList<>(input);
    DataType type = input.get(column).type();
    DataType element = type.kind() == TypeKind.ANY ? type : type.element();
    fields.addAll(spread ? element.fields() : List.of(new Field("element", element)));
    if (ordinality) {
      fields.add(new Field("ordinality", DataType.INTEGER));
    }
    return fields;
  }

  @Override
  public Operator create(OperatorContext context, Receiver output) {
    return new UnnestOperator(this, context, output);
  }

  @Override
  public boolean usesTime() {
    return false;
  }

  @Override
  public Lineage describe(List<Lineage> inputs) {
    Lineage rows = inputs.get(0);
    List<ColumnLineage> columns = new ArrayList<>(rows.columns());
    // The id tells apart two UNNESTs of one array.
    ColumnLineage element = ColumnLineage.of(DataType.ANY, rows.id(), List.of(columns.get(column)));
    for (Field added : outputFields().stream().skip(input.size()).toList()) {
      columns.add(element.part(added.type(), "#" + (columns.size() - input.size())));
    }
    return StateDescriptor.of("unnest", 1, inputs)
        .with("array", columns.get(column))
        .passing(columns);
  }

  @Override
  public Sharding sharding() {
    return Sharding.any(Sharding.leading(input));
  }

  @Override
  public String explain() {
    return "Unnest "
        + input.get(column).name()
        + (ordinality ? " with ordinality" : "")
        + (outer ? ", outer" : "");
  }
}
