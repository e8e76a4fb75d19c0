package io.sluice.connectors;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.FormatContext;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A custom format of words such as {@code name:value}. */
public final class PairsFormat implements Format {
  @Override
  public String name() {
    return "pairs";
  }

  @Override
  public Codec define(FormatContext context) {
    return writer ->
        payload ->
            writer.addRow(
                Stream.of(new String(payload, StandardCharsets.UTF_8).split(" "))
                    .map(word -> word.split(":"))
                    .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1])));
  }
}
