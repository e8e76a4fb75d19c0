package io.sluice.connectors;

import static org.awaitility.Awaitility.await;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Resumption;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.core.batch.FieldSelection;
import io.sluice.core.spi.SluiceException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** An open source instance and all that it has given. */
final class Recorder implements SourceListener, AutoCloseable {
  final List<Message> messages = Collections.synchronizedList(new ArrayList<>());
  final List<Message> rejected = new CopyOnWriteArrayList<>();
  final List<String> notices = new CopyOnWriteArrayList<>();
  final CountDownLatch called = new CountDownLatch(1);
  final CountDownLatch gate;
  private final StreamBinding stream;
  private SourceInstance instance;

  private Recorder(StreamBinding stream, boolean held) {
    this.stream = stream;
    this.gate = new CountDownLatch(held ? 1 : 0);
  }

  static Recorder open(StreamBinding stream) {
    return new Recorder(stream, false).start(stream::open);
  }

  /** What the stream makes of these payloads from its source, which is not opened. */
  static Recorder given(StreamBinding stream, byte[]... payloads) throws InterruptedException {
    Recorder recorder = new Recorder(stream, false);
    for (byte[] payload : payloads) {
      stream.guard(recorder).onMessage(new Message(payload, List.of()));
    }
    return recorder;
  }

  static Recorder openHistory(StreamBinding stream) {
    return new Recorder(stream, false).start(stream::openHistory);
  }

  /** Goes on after the messages, as the gateway would once it has stored them. */
  static Recorder resume(StreamBinding stream, String identity, List<Message> stored) {
    Map<String, String> offsets = new HashMap<>();
    stored.forEach(
        message ->
            message.position().ifPresent(next -> offsets.put(next.partition(), next.offset())));
    return new Recorder(stream, false)
        .start(listener -> stream.resume(listener, new Resumption(identity, offsets)));
  }

  /** Blocks in its first message until the gate is opened. */
  static Recorder openHeld(StreamBinding stream) {
    return new Recorder(stream, true).start(stream::open);
  }

  static void awaitTrue(Callable<Boolean> condition) {
    await()
        .pollInterval(Duration.ofMillis(5))
        .pollInSameThread()
        .atMost(Duration.ofSeconds(60))
        .until(condition);
  }

  private Recorder start(Function<SourceListener, SourceInstance> opener) {
    instance = opener.apply(this);
    return this;
  }

  List<String> awaitPayloads(int count) {
    awaitTrue(() -> messages.size() >= count);
    return List.copyOf(messages).stream()
        .map(message -> new String(message.payload(), StandardCharsets.UTF_8))
        .toList();
  }

  String awaitNotice(String pattern) {
    Predicate<String> wanted = Pattern.compile(pattern).asPredicate();
    awaitTrue(() -> notices.stream().anyMatch(wanted));
    return notices.stream().filter(wanted).findFirst().orElseThrow();
  }

  Decoded decode(String... metadata) {
    return Decoded.ofMessages(
        stream,
        new DecodeRequest(FieldSelection.ALL, List.of(), true, List.of(metadata)),
        List.copyOf(messages));
  }

  @Override
  public void onMessage(Message message) throws InterruptedException {
    called.countDown();
    gate.await();
    messages.add(message);
  }

  @Override
  public void onRejected(String reason, Message message) {
    rejected.add(message);
    notices.add("rejected: " + reason);
  }

  @Override
  public void onDisconnected(String reason) {
    notices.add("disconnected: " + reason);
  }

  @Override
  public void onReconnected() {
    notices.add("reconnected");
  }

  @Override
  public void onEnd() {
    notices.add("end");
  }

  @Override
  public void onFailure(SluiceException failure) {
    notices.add("failure: " + failure.getMessage());
  }

  @Override
  public void close() {
    instance.close();
  }
}
