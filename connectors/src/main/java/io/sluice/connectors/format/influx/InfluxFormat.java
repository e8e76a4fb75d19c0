package io.sluice.connectors.format.influx;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.support.TimeOptions;
import io.sluice.core.convert.Times;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.util.List;

/** {@code FORMAT='influx'}: a row for each line of InfluxDB's line protocol. */
public final class InfluxFormat implements Format {
  private static final String TIME = "time";

  @Override
  public String name() {
    return "influx";
  }

  @Override
  public Codec define(FormatContext context) {
    Times times = TimeOptions.times(context.options());
    List<Field> declared = context.declaredColumns();
    List<Field> datetimes =
        declared.stream().filter(column -> column.type().kind() == TypeKind.DATETIME).toList();
    boolean renamed =
        datetimes.size() == 1
            && declared.stream().noneMatch(column -> column.name().equalsIgnoreCase(TIME));
    String timeName = renamed ? datetimes.get(0).name() : TIME;
    return writer -> new InfluxDecoder(writer, times, timeName);
  }
}
