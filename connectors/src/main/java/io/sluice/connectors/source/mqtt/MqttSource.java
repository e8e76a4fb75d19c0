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
import java.util.function.Function;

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
    return startUnjournalled(id -> new MqttSession(id, false), listener);
  }

  @Override
  public SourceInstance resume(Codec codec, SourceListener listener, Resumption resumption) {
    String id = keptId(resumption).orElseThrow();
    sessions.use(resumption.identity(), new KeptSessions.Kept(broker, id));
    MqttSession session = MqttSession.resumed(id, true, resumption);
    session.loss = sessions.untoldLoss(resumption.identity());
    MqttSubscription first;
    try {
      first = MqttSubscription.open(this, session);
    } catch (RuntimeException e) {
      sessions.failed(resumption.identity(), session.loss);
      throw e;
    }
    boolean isNew = session.loss == MqttSession.Loss.CERTAIN;
    SourceInstance instance = start(session, first, resumption.interrupted(), listener);
    sessions.connected(resumption.identity(), isNew);
    return instance;
  }

  @Override
  public Optional<SourceInstance> takeOver(
      Codec codec, SourceListener listener, Resumption resumption) {
    Optional<String> kept = keptId(resumption);
    if (kept.isEmpty()) {
      return Optional.of(
          startUnjournalled(id -> MqttSession.resumed(id, false, resumption), listener));
    }
    MqttSession session = MqttSession.resumed(kept.get(), false, resumption);
    SourceInstance thread = start(session, MqttSubscription.open(this, session), true, listener);
    sessions.release(resumption.identity());
    return Optional.of(new Unjournalled(session, true, thread));
  }

  /** The session goes on with other filters, so that its backlog is not lost. */
  @Override
  public Map<String, String> offsetsAfterMove(Resumption resumption) {
    Map<String, String> offsets = new HashMap<>(resumption.offsets());
    Set<String> former = new TreeSet<>(MqttSession.filters(offsets, MqttSession.FORMER_KEY));
    former.addAll(filters);
    offsets.put(MqttSession.FORMER_KEY, String.join(",", former));
    if (MqttSession.filters(offsets, MqttSession.REPLACED_KEY).isEmpty()) {
      offsets.put(MqttSession.REPLACED_KEY, String.join(",", filters));
    }
    keptId(resumption).ifPresent(id -> offsets.put(MqttSession.CLIENT_KEY, id));
    return offsets;
  }

  @Override
  public void forget(String identity) {
    sessions.forget(identity, new KeptSessions.Kept(broker, stableId(identity)));
  }

  /** Nothing if there is no session to go on with, and no journal to name one after. */
  private Optional<String> keptId(Resumption resumption) {
    return Optional.ofNullable(resumption.offsets().get(MqttSession.CLIENT_KEY))
        .filter(id -> ClientIds.isGenerated(id, broker.clientId()))
        .or(
            () ->
                Optional.of(resumption.identity())
                    .filter(name -> !name.isEmpty())
                    .map(this::stableId));
  }

  private String stableId(String identity) {
    return ClientIds.stable(broker.clientId(), identity, dataSource);
  }

  private SourceInstance startUnjournalled(
      Function<String, MqttSession> named, SourceListener listener) {
    String id = ClientIds.take(broker.clientId());
    try {
      MqttSession session = named.apply(id);
      boolean interrupted = session.begun;
      // A CLIENT_ID itself may be another client's by now, or after a restart.
      session.begun = false;
      return new Unjournalled(
          session,
          broker.clientId().isEmpty(),
          start(session, MqttSubscription.open(this, session), interrupted, listener));
    } catch (RuntimeException e) {
      ClientIds.release(id);
      throw e;
    }
  }

  private SourceInstance start(
      MqttSession session, MqttSubscription first, boolean interrupted, SourceListener listener) {
    Reconnector reconnector = new Reconnector(() -> MqttSubscription.open(this, session));
    return SourceThread.start(
        "mqtt " + dataSource, listener, guarded -> reconnector.run(first, interrupted, guarded));
  }

  /** An instance whose session ends with it, unless another takes that over. */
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
        offsets.put(Bookmark.KEY, session.bookmark.toPosition().offset());
        offsets.put(MqttSession.SETTLED_KEY, MqttSession.settled(!session.canBeResumed).offset());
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
