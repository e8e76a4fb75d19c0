package io.sluice.connectors.format.sparkplug;

import io.sluice.connectors.format.decode.DecoderState;
import io.sluice.connectors.format.decode.StatefulCodec;
import io.sluice.connectors.format.decode.TopicDecoder;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.spi.Splitter;
import io.sluice.connectors.support.Splitters;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code FORMAT='sparkplug'}: a row for each metric of a Sparkplug B message. */
public final class SparkplugFormat implements Format {
  private static final Option<Boolean> REQUEST_REBIRTH =
      Option.flag(
              "REQUEST_REBIRTH",
              "Whether a node whose aliases are unknown is asked for its births.")
          .withDefault("true");

  @Override
  public String name() {
    return "sparkplug";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(REQUEST_REBIRTH);
  }

  @Override
  public Codec define(FormatContext context) {
    List<Field> all = Stream.of(MetricColumn.values()).map(MetricColumn::field).toList();
    for (Field declared : context.declaredColumns()) {
      if (all.stream().noneMatch(known -> known.name().equalsIgnoreCase(declared.name()))) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "FORMAT='sparkplug' gives a row for each metric, and has no column %s; declare (), or some of %s"
                .formatted(declared.name(), all.stream().map(Field::name).toList()));
      }
    }
    Environment environment = context.environment();
    return new SparkplugCodec(
        all,
        environment.maxMessageSize(),
        Splitters.wholeFile(environment),
        context.options().get(REQUEST_REBIRTH) ? new RebirthRequests(System::nanoTime) : null);
  }

  private record SparkplugCodec(
      List<Field> impliedColumns,
      int maxMessageSize,
      Splitter wholeFile,
      @Nullable RebirthRequests rebirths)
      implements StatefulCodec {
    @Override
    public boolean changesState(String topic) {
      SparkplugTopic levels = SparkplugTopic.parse(topic);
      return levels.isBirth() || levels.isNodeDeath();
    }

    @Override
    public TopicDecoder newDecoder(RowWriter writer, DecoderState state) {
      return new SparkplugDecoder(writer, new Births(state), rebirths, maxMessageSize);
    }

    @Override
    public Optional<Splitter> splitter() {
      return Optional.of(wholeFile);
    }
  }
}
