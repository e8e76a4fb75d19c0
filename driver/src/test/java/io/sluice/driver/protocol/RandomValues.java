package io.sluice.driver.protocol;

import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueKind;
import io.sluice.driver.frame.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded types and values of every kind, with the awkward ones common. */
final class RandomValues {
  private static final List<Long> LONGS =
      List.of(Long.MIN_VALUE, Long.MAX_VALUE, 0L, -1L, (1L << 53) + 1);
  private static final List<Double> DOUBLES =
      List.of(Double.NaN, Double.NEGATIVE_INFINITY, -0.0, Double.MIN_VALUE, 0.1);
  private static final List<String> STRINGS =
      List.of("", "a", "größe", "温度", "\uD83C\uDF21", "\0", "x".repeat(300));

  private final Random random;

  RandomValues(Random random) {
    this.random = random;
  }

  List<NamedType> columns(int depth) {
    return IntStream.rangeClosed(0, random.nextInt(5))
        .mapToObj(i -> new NamedType(pick(STRINGS) + i, type(depth)))
        .toList();
  }

  ValueType type(int depth) {
    ValueKind kind =
        pick(
            Stream.of(ValueKind.values())
                .filter(candidate -> depth > 0 || !candidate.isNested())
                .toList());
    return switch (kind) {
      case DECIMAL -> ValueType.decimal(38, random.nextInt(10));
      case ARRAY -> ValueType.array(type(depth - 1));
      case STRUCT -> ValueType.struct(columns(depth - 1));
      default -> ValueType.of(kind);
    };
  }

  List<Object> row(List<NamedType> columns) {
    return columns.stream().map(column -> value(column.type())).toList();
  }

  Object value(ValueType type) {
    if (random.nextInt(8) == 0) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT, SMALLINT, INTEGER, BIGINT, DATETIME, DATE, TIME -> pick(LONGS);
      case FLOAT -> pick(DOUBLES);
      case DECIMAL ->
          new BigDecimal(
              new BigInteger(100, random).multiply(BigInteger.valueOf(random.nextInt(3) - 1)),
              type.scale());
      case STRING -> pick(STRINGS);
      case BYTEA -> pick(STRINGS).getBytes(StandardCharsets.UTF_16);
      case ARRAY ->
          IntStream.range(0, random.nextInt(4)).mapToObj(i -> value(type.member(0))).toList();
      case STRUCT -> row(type.fields());
      case ANY -> pick(List.<Object>of(true, pick(LONGS), pick(DOUBLES), pick(STRINGS)));
    };
  }

  boolean[] marks(int size) {
    if (random.nextBoolean()) {
      return null;
    }
    boolean[] marks = new boolean[size];
    for (int row = 0; row < size; row++) {
      marks[row] = random.nextBoolean();
    }
    return marks;
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
