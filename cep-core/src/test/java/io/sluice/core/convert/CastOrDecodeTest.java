package io.sluice.core.convert;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Where a cast and a decoder differ on purpose. */
class CastOrDecodeTest {
  private final Converter decoder = new Converter(new Times(null, null, ZoneOffset.UTC), Set.of());

  @Test
  void onlyACastLosesDigitsOrATimeOfDay() {
    assertOnlyCast(2.9, DataType.BIGINT, 2L);
    assertOnlyCast("1.25", DataType.decimal(3, 1), new BigDecimal("1.3"));
    assertOnlyCast("1970-01-02 03:00:00", DataType.DATE, 1L);
  }

  @Test
  void onlyADecoderKnowsOtherSpellings() {
    assertThat(decoder.convert("1970/1/2", DataType.DATE)).isEqualTo(1L);
    assertThat(Casts.tryCast("1970/1/2", DataType.STRING, DataType.DATE)).isNull();
  }

  @Test
  void ofNamesThatDifferInCaseACastTakesTheFirstAndADecoderTheLast() {
    DataType type = DataType.struct(List.of(new Field("ab", DataType.BIGINT)));
    Map<String, Long> object = new TreeMap<>(Map.of("AB", 1L, "Ab", 2L));

    assertThat(Casts.fromAny(object, type)).isEqualTo(List.of(1L));
    assertThat(decoder.convert(object, type)).isEqualTo(List.of(2L));
  }

  @Test
  void onlyASinkWritesSecondsThatAreZero() {
    assertThat(JsonText.of(60_000L, DataType.TIME)).isEqualTo("\"00:01\"");
    assertThat(JsonText.of(PlainValues.of(60_000L, DataType.TIME))).isEqualTo("\"00:01:00\"");
  }

  private void assertOnlyCast(Object value, DataType type, Object expected) {
    assertThat(Casts.fromAny(value, type)).isEqualTo(expected);
    assertThatThrownBy(() -> decoder.convert(value, type)).isInstanceOf(Mismatch.class);
  }
}
