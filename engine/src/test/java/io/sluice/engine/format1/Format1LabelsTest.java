package io.sluice.engine.format1;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.planner.plan.ScanColumn;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class Format1LabelsTest {
  private static final List<String> NAMES =
      List.of("a", "two words", "x STRING", "f(x)", "a, b", "ARRAY(", "größe", "DATE ", " ");

  @Test
  void randomNamesAndTypesAreReadBack() {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      Field field = field(random, 3);
      assertThat(Format1Labels.parse(label(field)))
          .isEqualTo(new ScanColumn(ScanColumn.Origin.FIELD, field));
    }
    assertThat(Format1Labels.parse("meta(topic) STRING"))
        .isEqualTo(new ScanColumn(ScanColumn.Origin.METADATA, new Field("topic", DataType.STRING)));
  }

  /** As format 1 wrote it. */
  private static String label(Field field) {
    return field.name() + " " + spell(field.type());
  }

  private static String spell(DataType type) {
    return switch (type.kind()) {
      case DECIMAL -> "DECIMAL(%d, %d)".formatted(type.precision(), type.scale());
      case ARRAY -> "ARRAY(" + spell(type.element()) + ")";
      case STRUCT ->
          type.fields().stream()
              .map(Format1LabelsTest::label)
              .collect(Collectors.joining(", ", "STRUCT(", ")"));
      default -> type.kind().name();
    };
  }

  private static Field field(Random random, int depth) {
    DataType type =
        switch (random.nextInt(depth == 0 ? 3 : 5)) {
          case 0 -> DataType.DATETIME;
          case 1 -> DataType.DATE;
          case 2 -> DataType.decimal(1 + random.nextInt(30), random.nextInt(2));
          case 3 -> DataType.array(field(random, depth - 1).type());
          default ->
              DataType.struct(
                  Stream.generate(() -> field(random, depth - 1))
                      .limit(random.nextInt(1, 4))
                      .toList());
        };
    return new Field(NAMES.get(random.nextInt(NAMES.size())), type);
  }
}
