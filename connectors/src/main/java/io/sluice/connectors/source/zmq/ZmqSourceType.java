package io.sluice.connectors.source.zmq;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Resumption;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.support.Reconnector;
import io.sluice.connectors.support.SourceThread;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.List;
import java.util.function.Supplier;

/** {@code TYPE='zmq'}: subscribes to a ZeroMQ publisher, for the topics that begin alike. */
public final class ZmqSourceType implements SourceType {
  private static final Option<String> SERVER =
      Option.text("SERVER", "It names the ZeroMQ publisher, as 'tcp://host:5563'.")
          .address()
          .where(
              text -> text.matches("tcp://([\\w.-]+|\\[[\\p{XDigit}:.]+]):\\d{1,5}"),
              "a publisher's address such as 'tcp://host:5563'");

  @Override
  public String name() {
    return "zmq";
  }

  @Override
  public List<Option<?>> streamOptions() {
    return List.of(DATASOURCE.visible(), SERVER);
  }

  @Override
  public List<Option<?>> connectionOptions() {
    return List.of(SERVER);
  }

  @Override
  public Source define(Options options, Environment environment) {
    return new ZmqSource(
        options.get(SERVER), options.get(DATASOURCE), environment.maxMessageSize());
  }

  private record ZmqSource(String server, String prefix, int maxMessageSize) implements Source {
    @Override
    public List<Field> metadata() {
      return List.of(new Field("topic", DataType.STRING));
    }

    @Override
    public SourceInstance open(Codec codec, SourceListener listener) {
      return start(listener, false);
    }

    @Override
    public SourceInstance resume(Codec codec, SourceListener listener, Resumption resumption) {
      return start(listener, resumption.interrupted());
    }

    private SourceInstance start(SourceListener listener, boolean interrupted) {
      Supplier<Reconnector.Link> opener = () -> ZmqSubscriber.open(server, prefix, maxMessageSize);
      Reconnector.Link first = opener.get();
      return SourceThread.start(
          "zmq " + prefix,
          listener,
          guarded -> new Reconnector(opener).run(first, interrupted, guarded));
    }
  }
}
