package io.sluice.planner.catalog;

import io.sluice.core.spi.Field;
import io.sluice.core.time.TimeFormula;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * A column of a stream that is not sent or stored. A query that reads it computes it, except that
 * the stream's time is computed once, when the event comes in. Immutable.
 */
public final class ComputedColumn implements Serializable {
  private static final long serialVersionUID = 1;

  private final Field field;
  private final int position;
  private final String text;
  private final List<Field> reads;
  private final @Nullable TimeFormula formula;

  /** A plan that is shipped has compiled it already. */
  private final transient RexNode expression;

  public ComputedColumn(
      Field field,
      int position,
      String text,
      List<Field> reads,
      RexNode expression,
      @Nullable TimeFormula formula) {
    this.field = field;
    this.position = position;
    this.text = text;
    this.reads = reads;
    this.expression = expression;
    this.formula = formula;
  }

  public Field field() {
    return field;
  }

  /** Its place among the columns that {@code *} gives. */
  int position() {
    return position;
  }

  /** The expression as it was written. */
  public String text() {
    return text;
  }

  /** The fields and metadata that the expression numbers, by their names in a query. */
  public List<Field> reads() {
    return reads;
  }

  /** What a query computes for it. */
  public RexNode expression() {
    return expression;
  }

  /** Null unless it holds the start or the end of the events. */
  @Nullable TimeFormula formula() {
    return formula;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ComputedColumn column
        && field.equals(column.field)
        && position == column.position
        && text.equals(column.text);
  }

  @Override
  public int hashCode() {
    return Objects.hash(field, position, text);
  }
}
