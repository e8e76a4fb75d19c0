package io.sluice.examples.plugin;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;

/** {@code FORMAT='custom', SCHEMAID='keyvalue'} reads messages like {@code room=attic temp=21}. */
public final class KeyValueFormat implements Format {
  @Override
  public String name() {
    return "keyvalue";
  }

  @Override
  public Codec define(FormatContext context) {
    // The writer converts the text to each column's type.
    return writer -> payload -> writer.addRow(pairs(new String(payload, StandardCharsets.UTF_8)));
  }

  private static Map<String, String> pairs(String message) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String pair : message.strip().split("\\s+", -1)) {
      int sign = pair.indexOf('=');
      if (sign < 1) {
        throw new SluiceException(ErrorCode.INVALID_VALUE, "'" + pair + "' is not key=value");
      }
      pairs.put(pair.substring(0, sign), pair.substring(sign + 1));
    }
    return pairs;
  }
}
