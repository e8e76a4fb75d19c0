package io.sluice.core.pattern;

import io.sluice.core.spi.Field;
import java.io.Serializable;
import java.util.List;

/**
 * A program with the terms that are its input columns.
 *
 * @param inputs one for each term
 * @param outputs none for a condition
 */
public record Formula(List<Term> terms, List<Field> inputs, Program program, List<Field> outputs)
    implements Serializable {
  boolean readsOnlyCurrentColumns() {
    return terms.stream()
        .allMatch(term -> term instanceof Term.Current read && read.column() != Term.CLASSIFIER);
  }
}
