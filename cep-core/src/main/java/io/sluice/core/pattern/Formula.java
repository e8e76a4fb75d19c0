package io.sluice.core.pattern;

import io.sluice.core.layout.ColumnLineage;
import io.sluice.core.layout.Derivation;
import io.sluice.core.layout.Lineage;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A program with the terms that are its input columns.
 *
 * @param inputs one for each term
 * @param outputs none for a condition
 * @param derivations one for each output
 */
public record Formula(
    List<Term> terms,
    List<Field> inputs,
    Program program,
    List<Field> outputs,
    List<Derivation> derivations)
    implements Serializable {
  /** The lineage of its outputs, for a formula of the current row. */
  List<ColumnLineage> describe(Lineage rows) {
    List<ColumnLineage> read =
        terms.stream()
            .map(term -> ((Term.Current) term).column())
            .map(
                column ->
                    column == Term.CLASSIFIER
                        ? ColumnLineage.of(DataType.STRING, "#classifier")
                        : rows.columns().get(column))
            .toList();
    return IntStream.range(0, outputs.size())
        .mapToObj(output -> derivations.get(output).of(read, outputs.get(output).type()))
        .toList();
  }

  boolean readsOnlyCurrentColumns() {
    return terms.stream()
        .allMatch(term -> term instanceof Term.Current read && read.column() != Term.CLASSIFIER);
  }
}
