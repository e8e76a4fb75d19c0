package io.sluice.connectors.source.mqtt;

import io.sluice.connectors.client.mqtt.Broker;
import io.sluice.connectors.client.mqtt.ClientIds;
import io.sluice.connectors.client.mqtt.Topics;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Resumption;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.support.Reconnector;
import io.sluice.connectors.support.SourceThread;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Some topic filters at one broker. Each instance has its own client, and reconnects by itself. */
record MqttSource(
    Broker broker, String dataSource, List<String> filters, int qos, KeptSessions sessions)
    implements Source {
  @Override
  public List<Field> metadata() {
    return List.of(
        new Field("topic", DataType.STRING),
        new Field("qos", DataType.BIGINT),
        new Field("retained", DataType.BOOLEAN),
        new Field("properties", DataType.ANY));
  }

  @Override
  public boolean dividesMessages() {
    return filters.stream().anyMatch(Topics::isShared);
  }

  @Override
  public SourceInstance open(Codec codec, SourceListener listener) {
    String id = ClientIds.take(broker.clientId());
    try {
      MqttSession session = new MqttSession(id, false);
      // A CLIENT_ID itself may be another client's after a restart.
      return new Unjournalled(
          session, broker.clientId().isEmpty(), start(session, false, listener));
    } catch (RuntimeException e) {
      ClientIds.release(id);
      throw e;
    }
  }

  @Override
  public SourceInstance resume(Codec codec, SourceListener listener, Resumption resumption) {
    String id = keptId(resumption);
    sessions.use(resumption.identity(), new KeptSessions.Kept(broker, id));
    return start(MqttSession.resumed(id, true, resumption), resumption.interrupted(), listener);
  }

  @Override
  public Optional<SourceInstance> takeOver(
      Codec codec, SourceListener listener, Resumption resumption) {
    MqttSession session = MqttSession.resumed(keptId(resumption), false, resumption);
    SourceInstance instance = new Unjournalled(session, true, start(session, true, listener));
    sessions.release(resumption.identity());
    return Optional.of(instance);
  }

  /** The session goes on with other filters, so that its backlog is not lost. */
  @Override
  public Map<String, String> offsetsAfterMove(Resumption resumption) {
    Map<String, String> offsets = new HashMap<>(resumption.offsets());
    Set<String> former = new TreeSet<>(MqttSession.formerFilters(offsets));
    former.addAll(filters);
    offsets.put(MqttSession.FORMER_KEY, String.join(",", former));
    offsets.put(MqttSession.CLIENT_KEY, keptId(resumption));
    return offsets;
  }

  @Override
  public void forget(String identity) {
    sessions.forget(identity, new KeptSessions.Kept(broker, stableId(identity)));
  }

  private String keptId(Resumption resumption) {
    return resumption
        .offsets()
        .getOrDefault(MqttSession.CLIENT_KEY, stableId(resumption.identity()));
  }

  private String stableId(String identity) {
    return ClientIds.stable(broker.clientId(), identity, dataSource);
  }

  private SourceInstance start(MqttSession session, boolean interrupted, SourceListener listener) {
    Supplier<Reconnector.Link> opener = () -> MqttSubscription.open(this, session);
    Reconnector.Link first = opener.get();
    return SourceThread.start(
        "mqtt " + dataSource,
        listener,
        guarded -> new Reconnector(opener).run(first, interrupted, guarded));
  }

  /** An instance whose session ends with it, unless a journalled one takes that over. */
  private static final class Unjournalled implements SourceInstance {
    private final MqttSession session;
    private final boolean passesOn;
    private final SourceInstance thread;
    private final AtomicBoolean closed = new AtomicBoolean();

    Unjournalled(MqttSession session, boolean passesOn, SourceInstance thread) {
      this.passesOn = passesOn;
      this.session = session;
      this.thread = thread;
    }

    @Override
    public Optional<Map<String, String>> handOver() {

      stop(passesOn);
      Map<String, String> offsets = new HashMap<>();
      if (passesOn) {
        offsets.put(MqttSession.CLIENT_KEY, session.clientId);
      }
      if (session.bookmark != null) {
        offsets.put(Bookmark.KEY, session.bookmark.toOffset());
      }
      return Optional.of(offsets);
    }

    @Override
    public void close() {
      stop(false);
    }

    private void stop(boolean leavesSession) {
      if (!closed.getAndSet(true)) {
        session.outlasts = leavesSession;
        thread.close();
        ClientIds.release(session.clientId);
      }
    }
  }
}
