package io.sluice.connectors.source.httppush;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Resumption;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.support.Decompression;
import io.sluice.connectors.support.Payloads;
import io.sluice.connectors.support.SourceThread;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code TYPE='httppush'}: takes the bodies that the gateway's HTTP server hands over. */
public final class HttpPushSourceType implements SourceType {
  private static final Pattern PATH = Pattern.compile("[^\\s?#:;%]+");
  private static final Pattern DOT_SEGMENT = Pattern.compile("/\\.\\.?(/|$)");
  private static final Set<String> GATEWAY_PATHS =
      Set.of("/", "/console", "/frames", "/health", "/metrics");

  private final ConcurrentMap<String, List<PushReceiver>> receivers = new ConcurrentHashMap<>();

  @Override
  public String name() {
    return "httppush";
  }

  /** The path is no secret: a sender needs a login, and meta(topic) gives it to any reader. */
  @Override
  public List<Option<?>> streamOptions() {
    return List.of(DATASOURCE.visible());
  }

  @Override
  public Source define(Options options, Environment environment) {
    String path = normalize(options.get(DATASOURCE));
    if (!PATH.matcher(path).matches() || DOT_SEGMENT.matcher(path).find()) {
      throw options.refuse(DATASOURCE, "it must be the path of a URL, such as '/api/data'");
    }
    if (GATEWAY_PATHS.contains(path)) {
      throw options.refuse(
          DATASOURCE, "the gateway serves that path itself; choose another, such as '/api/data'");
    }
    return new PushSource(path);
  }

  /** Gives the body to each instance on the path, and waits for those that are pushing back. */
  public Delivery deliver(String path, byte[] body, int maxMessageSize)
      throws InterruptedException {
    String normalized = normalize(path);
    boolean tooLarge = body.length > maxMessageSize;
    Message message = new Message(tooLarge ? Payloads.beginning(body) : body, List.of(normalized));
    Delivery.Kind kind = Delivery.Kind.NO_LISTENER;
    CompletableFuture<Optional<String>> refusal =
        CompletableFuture.completedFuture(Optional.empty());
    for (PushReceiver receiver : receivers.getOrDefault(normalized, List.of())) {
      Delivery delivery = receiver.give(tooLarge ? Payloads.tooLarge(maxMessageSize) : "", message);
      if (delivery.kind() == Delivery.Kind.ACCEPTED) {
        kind = delivery.kind();
        refusal =
            refusal.thenCombine(delivery.refusal(), (first, second) -> first.or(() -> second));
      }
    }
    return tooLarge ? Delivery.of(Delivery.Kind.TOO_LARGE) : new Delivery(kind, refusal);
  }

  /** The one spelling of all paths that differ only in slashes. */
  public static String normalize(String path) {
    return Arrays.stream(path.split("/"))
        .filter(segment -> !segment.isEmpty())
        .collect(Collectors.joining("/", "/", ""));
  }

  private final class PushSource implements Source {
    private final String path;

    PushSource(String path) {
      this.path = path;
    }

    @Override
    public List<Field> metadata() {
      return List.of(new Field("topic", DataType.STRING));
    }

    /** A body that came with a Content-Encoding has been unpacked on arrival. */
    @Override
    public boolean hasUnpacked(Message message) {
      return Decompression.shownBy(message.payload()) == Decompression.NONE;
    }

    @Override
    public SourceInstance open(Codec codec, SourceListener listener) {
      return start(new PushReceiver(false), listener);
    }

    @Override
    public SourceInstance resume(Codec codec, SourceListener listener, Resumption resumption) {
      return start(new PushReceiver(true), listener);
    }

    private SourceInstance start(PushReceiver receiver, SourceListener listener) {
      receivers.merge(
          path,
          List.of(receiver),
          (old, added) -> Stream.concat(old.stream(), added.stream()).toList());
      return SourceThread.start(
          "httppush " + path,
          listener,
          guarded -> {
            try {
              receiver.deliverTo(guarded);
            } finally {
              remove(receiver);
            }
          });
    }

    private void remove(PushReceiver receiver) {
      receivers.computeIfPresent(
          path,
          (key, old) -> {
            List<PushReceiver> rest =
                old.stream().filter(other -> !other.equals(receiver)).toList();
            return rest.isEmpty() ? null : rest;
          });
    }
  }
}
