package io.sluice.planner;

import static java.util.Objects.requireNonNull;

import io.sluice.core.spi.DataType;
import io.sluice.planner.analysis.InsertedValues;
import io.sluice.planner.analysis.LiteralForm;
import io.sluice.planner.analysis.WriteShape;
import io.sluice.planner.analysis.WriteShape.Value;
import io.sluice.planner.parser.QueryText;
import io.sluice.planner.statement.Constant;
import io.sluice.planner.statement.SqlText;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.apache.calcite.sql.SqlLiteral;
import org.jspecify.annotations.Nullable;

/** A {@link WriteShape} with the literals of one text. Immutable. */
public final class WritePlan {
  private static final Constant NO_PARAMETER = new Constant(DataType.ANY, null);

  /** A template holds the parsed statement as well as its text. */
  private static final int WEIGHT_PER_CHARACTER = 4;

  /**
   * A shape that serves every text with the frame of its own.
   *
   * @param pieces for each of the shape's literals, its piece of the text; -1 for a keyword
   * @param given the parameters that no query has
   */
  record Template(WriteShape shape, String sql, List<Integer> pieces, BitSet given) {
    /** None if a literal is spelt in a way that only the parser reads. */
    static Optional<Template> of(WriteShape shape, String sql, QueryText text) {
      SqlText places = new SqlText(sql);
      List<Integer> pieces = new ArrayList<>();
      for (SqlLiteral literal : shape.literals()) {
        LiteralForm form = LiteralForm.of(literal);
        int piece =
            form == null ? -1 : PlanCache.pieceOf(literal.getParserPosition(), form, text, places);
        if (piece < 0 && literal.getValue() != null && !(literal.getValue() instanceof Boolean)) {
          return Optional.empty();
        }
        pieces.add(piece);
      }
      BitSet given = new BitSet();
      shape.forEachParameter((index, type) -> given.set(index));
      return Optional.of(new Template(shape, sql, pieces, given));
    }

    Optional<WritePlan> read(String other, QueryText text) {
      List<@Nullable Object> values = new ArrayList<>(pieces.size());
      for (SqlLiteral literal : shape.literals()) {
        int piece = pieces.get(values.size());
        Object value =
            piece < 0
                ? InsertedValues.of(literal)
                : requireNonNull(LiteralForm.of(literal)).value(text.pieces().get(piece).text());
        if (value == null && piece >= 0) {
          return Optional.empty();
        }
        values.add(value);
      }
      return Optional.of(
          new WritePlan(
              shape,
              values,
              new Text(this, other, shape.queries().isEmpty() ? text : ofQuery(text))));
    }

    int weight() {
      return PlanCache.OPERATOR_WEIGHT + WEIGHT_PER_CHARACTER * sql.length();
    }

    /** Without the literals that the query lacks, and with a frame that no SELECT has. */
    private QueryText ofQuery(QueryText text) {
      List<QueryText.Piece> own = new ArrayList<>(text.pieces());
      for (int piece : pieces) {
        if (piece >= 0) {
          own.set(piece, new QueryText.Piece(own.get(piece).start(), ""));
        }
      }
      List<String> frame = new ArrayList<>(text.frame());
      frame.add(0, "");
      return new QueryText(frame, own);
    }
  }

  private record Text(Template template, String sql, QueryText ofQuery) {}

  private final WriteShape shape;
  private final List<@Nullable Object> literals;

  /** Null if it is not kept. */
  private final @Nullable Text text;

  private WritePlan(WriteShape shape, List<@Nullable Object> literals, @Nullable Text text) {
    this.shape = shape;
    this.literals = literals;
    this.text = text;
  }

  static WritePlan once(WriteShape shape) {
    return new WritePlan(
        shape, shape.literals().stream().<@Nullable Object>map(InsertedValues::of).toList(), null);
  }

  public WriteShape shape() {
    return shape;
  }

  /**
   * A value as {@link InsertedValues} gives it for a place of the wanted type; NULL for a DEFAULT.
   *
   * @param selected gives the query's columns
   */
  public @Nullable Object valueOf(
      Value value, DataType wanted, List<Constant> parameters, IntFunction<Constant> selected) {
    if (value instanceof Value.Parameter parameter) {
      return InsertedValues.natural(parameters.get(parameter.index()), wanted);
    }
    if (value instanceof Value.Literal literal) {
      return literals.get(literal.index());
    }
    if (value instanceof Value.Members list) {
      List<@Nullable Object> members = new ArrayList<>();
      for (Value member : list.members()) {
        members.add(
            valueOf(
                member, InsertedValues.memberType(wanted, members.size()), parameters, selected));
      }
      return members;
    }
    return value instanceof Value.Selected column
        ? InsertedValues.natural(selected.apply(column.column()), wanted)
        : null;
  }

  @Nullable Template template() {
    return text == null ? null : text.template;
  }

  /** Whether the shape was parsed from this very text. */
  boolean hasOwnTrees() {
    return text == null || text.sql.equals(text.template.sql);
  }

  /** What its one query is kept under. */
  Optional<PlanCache.Request> request(List<Constant> parameters, long now) {
    if (text == null) {
      return Optional.empty();
    }
    List<Constant> own = new ArrayList<>(parameters);
    text.template.given.stream().forEach(index -> own.set(index, NO_PARAMETER));
    return Optional.of(new PlanCache.Request(text.sql, text.ofQuery, own, now, true));
  }
}
