package io.sluice.tck.sql;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random expressions, each with a naive way to compute it. */
final class Expressions {
  /** One event; any field but the id may be null. */
  record Event(long id, Long a, Long b, Double f, String t, Boolean p) {}

  /** The evaluation throws an ArithmeticException for a row error. */
  record Expression<T>(String sql, Function<Event, T> evaluation) {
    T of(Event event) {
      return evaluation.apply(event);
    }
  }

  private static final long[] EXTREMES = {
    Long.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE - 1, 1L << 32, -(1L << 31), 3_037_000_500L
  };
  private static final List<String> TEXTS =
      List.of("", "a", "ab", "A", "a%", "b a", "a ", "é日", "12");
  private static final List<String> PATTERNS =
      List.of("a%", "%a", "_", "%", "a_", "%b%", "", "a", "__");
  private static final List<String> COMPARISONS = List.of("=", "<>", "<", "<=", ">", ">=");

  private final Random random;

  Expressions(Random random) {
    this.random = random;
  }

  Event event(long id, boolean withNulls) {
    return new Event(
        id,
        orNull(wholeValue(), withNulls),
        orNull(wholeValue(), withNulls),
        orNull(random.nextInt(-8, 9) / 4.0, withNulls),
        orNull(pick(TEXTS), withNulls),
        orNull(random.nextBoolean(), withNulls));
  }

  Expression<?> any(int depth) {
    return switch (random.nextInt(5)) {
      case 0, 1 -> whole(depth, true);
      case 2 -> text(depth);
      case 3 -> fraction(depth);
      default -> condition(depth);
    };
  }

  /** One of hundreds of terms, as a tool writes it. */
  Expression<?> large(int kind) {
    int count = random.nextInt(130, 260);
    return switch (kind % 8) {
      case 0 -> chain(count, "OR", this::rarelyTrue, Expressions::or);
      case 1 -> chain(count, "AND", () -> not(rarelyTrue()), Expressions::and);
      case 2 -> tuples(count);
      case 3 -> branches(count, this::rarelyTrue);
      case 4 -> branches(count, () -> keyed(true));
      case 5 ->
          chain(
              count,
              "||",
              () -> coalesce(text(1), textLiteral()),
              (x, y) -> binary("", x, y, String::concat));
      case 6 ->
          chain(
              count,
              "-",
              () -> coalesce(fraction(1), fractionLiteral()),
              (x, y) -> binary("", x, y, (p, q) -> p - q));
      default -> nested(count / 5);
    };
  }

  private <T> Expression<T> chain(
      int count,
      String operator,
      Supplier<Expression<T>> terms,
      BinaryOperator<Expression<T>> join) {
    List<Expression<T>> all = Stream.generate(terms).limit(count).toList();
    return new Expression<>(
        all.stream().map(Expression::sql).collect(Collectors.joining(" " + operator + " ")),
        all.stream().reduce(join).orElseThrow().evaluation());
  }

  /** It fails for some of the rows that get as far as its division. */
  private Expression<Boolean> rarelyTrue() {
    Expression<Boolean> quotient =
        compare(
            ">", unary("(6 / %s)", new Expression<>("b", Event::b), x -> 6 / x), wholeLiteral());
    return and(keyed(random.nextBoolean()), random.nextInt(8) == 0 ? quotient : condition(1));
  }

  /** Equalities with constants, of which most match no row. */
  private Expression<Boolean> keyed(boolean withText) {
    long key = random.nextInt(-20, 21);
    Expression<Boolean> first =
        compare(
            "=",
            new Expression<>("a", Event::a),
            new Expression<>(Long.toString(key), event -> key));
    return withText
        ? and(first, compare("=", new Expression<>("t", Event::t), textLiteral()))
        : first;
  }

  private Expression<Boolean> tuples(int count) {
    boolean withNulls = random.nextBoolean();
    Expression<Boolean> found = new Expression<>("FALSE", event -> false);
    StringJoiner list = new StringJoiner(", ");
    for (int left = count; left > 0; left--) {
      Expression<Long> whole = wholeLiteral();
      Expression<Double> fraction = fractionLiteral();
      Expression<String> text =
          withNulls && random.nextInt(20) == 0
              ? new Expression<>("NULL", event -> null)
              : textLiteral();
      list.add("(%s, %s, %s)".formatted(whole.sql(), fraction.sql(), text.sql()));
      found =
          or(
              found,
              and(
                  and(
                      compare("=", new Expression<>("a", Event::a), whole),
                      compare("=", fraction(0), fraction)),
                  compare("=", new Expression<>("t", Event::t), text)));
    }
    return random.nextBoolean()
        ? new Expression<>("(a, f, t) IN (%s)".formatted(list), found.evaluation())
        : new Expression<>("(a, f, t) NOT IN (%s)".formatted(list), not(found).evaluation());
  }

  private Expression<Long> branches(int count, Supplier<Expression<Boolean>> conditions) {
    List<Expression<Boolean>> whens = Stream.generate(conditions).limit(count).toList();
    List<Expression<Long>> thens = Stream.generate(() -> whole(1, true)).limit(count).toList();
    return new Expression<>(
        IntStream.range(0, count)
            .mapToObj(index -> "WHEN " + whens.get(index).sql() + " THEN " + thens.get(index).sql())
            .collect(Collectors.joining(" ", "CASE ", " END")),
        event -> {
          for (int index = 0; index < count; index++) {
            if (Objects.equals(whens.get(index).of(event), true)) {
              return thens.get(index).of(event);
            }
          }
          return null;
        });
  }

  /** Each of these is defined with several copies of its first operand. */
  private Expression<Long> nested(int depth) {
    if (depth == 0) {
      return whole(2, true);
    }
    Expression<Long> inner = nested(depth - 1);
    long bound = random.nextInt(-3, 4);
    return switch (random.nextInt(4)) {
      case 0 -> unary("NULLIF(%s, " + bound + ")", inner, x -> x == bound ? null : x);
      case 1 ->
          unary(
              "GREATEST(%s, " + 100 * (bound - 4) + ")",
              inner,
              x -> Math.max(x, 100 * (bound - 4)));
      case 2 ->
          new Expression<>(
              "IFNULL(%s, b)".formatted(inner.sql()),
              event -> Optional.ofNullable(inner.of(event)).orElse(event.b()));
      default ->
          new Expression<>(
              "CASE WHEN %s BETWEEN -2 AND %d THEN a ELSE b END".formatted(inner.sql(), bound),
              event -> {
                Long value = inner.of(event);
                return value != null && value >= -2 && value <= bound ? event.a() : event.b();
              });
    };
  }

  /**
   * SQL leaves open whether an operand that cannot change the result is computed. So only an
   * expression that is sure to be computed may fail.
   */
  private Expression<Long> whole(int depth, boolean mayFail) {
    if (depth <= 0) {
      return random.nextBoolean()
          ? new Expression<>("a", Event::a)
          : new Expression<>("b", Event::b);
    }
    return switch (random.nextInt(mayFail ? 10 : 5)) {
      case 0 -> choice(depth, () -> whole(depth - 1, mayFail));
      case 1 -> coalesce(whole(depth - 1, false), whole(depth - 1, mayFail));
      case 2 -> unary("MOD(%s, 7)", whole(depth - 1, mayFail), x -> x % 7);
      case 3 -> unary("CAST(%s * 2 AS BIGINT)", fraction(0), x -> (long) (x * 2));
      case 4 -> unary("NULLIF(%s, 1)", whole(depth - 1, mayFail), x -> x == 1 ? null : x);
      case 5 -> unary("(- %s)", whole(depth - 1, true), Math::negateExact);
      case 6 -> unary("ABS(%s)", whole(depth - 1, true), Math::absExact);
      default -> arithmetic(depth);
    };
  }

  private Expression<Long> arithmetic(int depth) {
    Expression<Long> left = whole(depth - 1, true);
    Expression<Long> right =
        random.nextInt(3) == 0 ? wholeLiteral() : coalesce(whole(0, false), wholeLiteral());
    return switch (random.nextInt(4)) {
      case 0 -> binary("(%s + %s)", left, right, Math::addExact);
      case 1 -> binary("(%s - %s)", left, right, Math::subtractExact);
      case 2 -> binary("(%s * %s)", left, right, Math::multiplyExact);
      default -> binary("(%s / %s)", left, right, (x, y) -> y == -1 ? Math.negateExact(x) : x / y);
    };
  }

  private Expression<Double> fraction(int depth) {
    if (depth <= 0) {
      return new Expression<>("f", Event::f);
    }
    return switch (random.nextInt(5)) {
      case 0 -> choice(depth, () -> fraction(depth - 1));
      case 1 -> binary("(%s + %s)", fraction(depth - 1), whole(depth - 1, false), (x, y) -> x + y);
      case 2 -> binary("(%s - %s)", fraction(depth - 1), fraction(depth - 1), (x, y) -> x - y);
      case 3 -> binary("(%s + %s)", fraction(depth - 1), fractionLiteral(), (x, y) -> x + y);
      default -> unary("CAST(%s AS DOUBLE)", whole(depth - 1, false), Long::doubleValue);
    };
  }

  private Expression<String> text(int depth) {
    if (depth <= 0) {
      return random.nextInt(3) == 0 ? textLiteral() : new Expression<>("t", Event::t);
    }
    return switch (random.nextInt(4)) {
      case 0 -> choice(depth, () -> text(depth - 1));
      case 1 -> coalesce(text(depth - 1), text(depth - 1));
      case 2 -> binary("(%s || %s)", text(depth - 1), text(depth - 1), String::concat);
      default -> unary("CAST(%s AS VARCHAR)", whole(depth - 1, false), String::valueOf);
    };
  }

  Expression<Boolean> condition(int depth) {
    if (depth <= 0) {
      return random.nextInt(3) == 0
          ? new Expression<>("p", Event::p)
          : compare(pick(COMPARISONS), whole(0, false), wholeLiteral());
    }
    int below = depth - 1;
    return switch (random.nextInt(14)) {
      case 0, 1 -> and(condition(below), condition(below));
      case 2, 3 -> or(condition(below), condition(below));
      case 4 -> not(condition(below));
      case 5 -> compare(pick(COMPARISONS), whole(below, false), whole(below, false));
      case 6 -> compare(pick(COMPARISONS), text(below), text(below));
      case 7 ->
          compare(
              pick(COMPARISONS),
              fraction(below),
              random.nextBoolean() ? fraction(below) : fractionLiteral());
      case 8 -> test(condition(below));
      case 9 -> in(whole(below, false), this::wholeLiteral);
      case 10 -> in(text(below), this::textLiteral);
      case 11 -> between(whole(below, false), wholeLiteral(), whole(0, false));
      case 12 -> like(text(below), pick(PATTERNS));
      default -> guardedDivision();
    };
  }

  private Expression<Boolean> guardedDivision() {
    Expression<Long> a = new Expression<>("a", Event::a);
    Expression<Long> zero = new Expression<>("0", event -> 0L);
    Expression<Boolean> quotient = compare(">", unary("(6 / %s)", a, x -> 6 / x), wholeLiteral());
    return random.nextBoolean()
        ? and(compare("<>", a, zero), quotient)
        : or(compare("=", a, zero), quotient);
  }

  private Expression<Boolean> test(Expression<Boolean> operand) {
    String word = pick(List.of("TRUE", "FALSE", "NULL"));
    boolean negated = random.nextBoolean();
    return new Expression<>(
        "(%s IS %s%s)".formatted(operand.sql(), negated ? "NOT " : "", word),
        event -> word.equalsIgnoreCase(String.valueOf(operand.of(event))) != negated);
  }

  private <T extends Comparable<T>> Expression<Boolean> in(
      Expression<T> operand, Supplier<Expression<T>> literals) {
    Expression<Boolean> found = new Expression<>("FALSE", event -> false);
    StringJoiner list = new StringJoiner(", ");
    for (int left = random.nextInt(8) == 0 ? 25 : random.nextInt(1, 4); left > 0; left--) {
      Expression<T> item =
          random.nextInt(8) == 0 ? new Expression<>("NULL", event -> null) : literals.get();
      list.add(item.sql());
      found = or(found, compare("=", operand, item));
    }
    return random.nextBoolean()
        ? new Expression<>("(%s IN (%s))".formatted(operand.sql(), list), found.evaluation())
        : new Expression<>(
            "(%s NOT IN (%s))".formatted(operand.sql(), list), not(found).evaluation());
  }

  private static Expression<Boolean> between(
      Expression<Long> operand, Expression<Long> low, Expression<Long> high) {
    return new Expression<>(
        "(%s BETWEEN %s AND %s)".formatted(operand.sql(), low.sql(), high.sql()),
        and(compare(">=", operand, low), compare("<=", operand, high)).evaluation());
  }

  private static Expression<Boolean> like(Expression<String> operand, String pattern) {
    Pattern regex = Pattern.compile(pattern.replace("%", ".*").replace('_', '.'));
    return new Expression<>(
        "(%s LIKE '%s')".formatted(operand.sql(), pattern),
        unary("%s", operand, text -> regex.matcher(text).matches()).evaluation());
  }

  private <T> Expression<T> choice(int depth, Supplier<Expression<T>> branches) {
    Expression<Boolean> when = condition(depth - 1);
    Expression<T> then = branches.get();
    Expression<T> otherwise =
        random.nextInt(4) == 0 ? new Expression<>("NULL", event -> null) : branches.get();
    return new Expression<>(
        "CASE WHEN %s THEN %s ELSE %s END".formatted(when.sql(), then.sql(), otherwise.sql()),
        event -> Objects.equals(when.of(event), true) ? then.of(event) : otherwise.of(event));
  }

  private static <T> Expression<T> coalesce(Expression<T> first, Expression<T> second) {
    return new Expression<>(
        "COALESCE(%s, %s)".formatted(first.sql(), second.sql()),
        event -> first.of(event) == null ? second.of(event) : first.of(event));
  }

  private static Expression<Boolean> and(Expression<Boolean> left, Expression<Boolean> right) {
    return connect("AND", false, left, right);
  }

  private static Expression<Boolean> or(Expression<Boolean> left, Expression<Boolean> right) {
    return connect("OR", true, left, right);
  }

  private static Expression<Boolean> connect(
      String word, boolean decisive, Expression<Boolean> left, Expression<Boolean> right) {
    return new Expression<>(
        "(%s %s %s)".formatted(left.sql(), word, right.sql()),
        event -> {
          Boolean first = left.of(event);
          if (Objects.equals(first, decisive)) {
            return first;
          }
          Boolean second = right.of(event);
          return first != null || Objects.equals(second, decisive) ? second : null;
        });
  }

  private static Expression<Boolean> not(Expression<Boolean> operand) {
    return unary("(NOT %s)", operand, x -> !x);
  }

  private static <T extends Comparable<T>> Expression<Boolean> compare(
      String operator, Expression<T> left, Expression<T> right) {
    return binary(
        "(%s " + operator + " %s)",
        left,
        right,
        (x, y) -> {
          int order = x.compareTo(y);
          return operator.contains(order == 0 ? "=" : order < 0 ? "<" : ">");
        });
  }

  private static <A, R> Expression<R> unary(
      String form, Expression<A> operand, Function<A, R> function) {
    return new Expression<>(
        form.formatted(operand.sql()),
        event -> Optional.ofNullable(operand.of(event)).map(function).orElse(null));
  }

  private static <A, B, R> Expression<R> binary(
      String form, Expression<A> left, Expression<B> right, BiFunction<A, B, R> function) {
    return new Expression<>(
        form.formatted(left.sql(), right.sql()),
        event -> {
          A x = left.of(event);
          B y = right.of(event);
          return x == null || y == null ? null : function.apply(x, y);
        });
  }

  private Expression<Long> wholeLiteral() {
    long value = wholeValue();
    return new Expression<>(Long.toString(value), event -> value);
  }

  /** A DECIMAL, or with an exponent a FLOAT. */
  private Expression<Double> fractionLiteral() {
    double value = random.nextInt(-8, 9) / 4.0;
    return new Expression<>(value + (random.nextBoolean() ? "" : "e0"), event -> value);
  }

  private Expression<String> textLiteral() {
    String value = pick(TEXTS);
    return new Expression<>("'" + value + "'", event -> value);
  }

  private long wholeValue() {
    return random.nextInt(5) == 0
        ? EXTREMES[random.nextInt(EXTREMES.length)]
        : random.nextInt(-3, 4);
  }

  private <T> T orNull(T value, boolean withNulls) {
    return withNulls && random.nextInt(5) == 0 ? null : value;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
