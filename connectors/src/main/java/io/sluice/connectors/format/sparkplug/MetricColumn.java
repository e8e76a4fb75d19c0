package io.sluice.connectors.format.sparkplug;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.Locale;

/** What a metric's row holds. */
enum MetricColumn {
  GROUP_ID(DataType.STRING),
  NODE_ID(DataType.STRING),
  DEVICE_ID(DataType.STRING),
  MESSAGE_TYPE(DataType.STRING),
  NAME(DataType.STRING),
  TS(DataType.DATETIME),
  DATATYPE(DataType.STRING),
  VALUE(DataType.FLOAT),
  VALUE_TEXT(DataType.STRING),
  QUALITY(DataType.BIGINT),
  IS_HISTORICAL(DataType.BOOLEAN),
  ALIAS(DataType.BIGINT);

  @SuppressWarnings("ImmutableEnumChecker") // A DataType is immutable.
  private final DataType type;

  MetricColumn(DataType type) {
    this.type = type;
  }

  Field field() {
    return new Field(name().toLowerCase(Locale.ROOT), type);
  }
}
