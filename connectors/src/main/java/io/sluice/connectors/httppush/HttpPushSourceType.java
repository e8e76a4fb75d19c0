package io.sluice.connectors.httppush;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Environment;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.Source;
import io.sluice.connectors.spi.SourceInstance;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.spi.SourceType;
import io.sluice.connectors.support.Inbox;
import io.sluice.connectors.support.Payloads;
import io.sluice.connectors.support.SourceThread;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code TYPE='httppush'}: takes the bodies that the gateway's HTTP server hands over. */
public final class HttpPushSourceType implements SourceType {
  private static final Pattern PATH = Pattern.compile("[^\\s?#:;%]+");
  private static final Pattern DOT_SEGMENT = Pattern.compile("/\\.\\.?(/|$)");
  private static final Set<String> GATEWAY_PATHS = Set.of("/", "/frames", "/health");

  private final ConcurrentMap<String, List<Inbox>> inboxes = new ConcurrentHashMap<>();

  @Override
  public String name() {
    return "httppush";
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
    boolean taken = false;
    for (Inbox inbox : inboxes.getOrDefault(normalized, List.of())) {
      taken |=
          tooLarge
              ? inbox.putRejected(Payloads.tooLarge(maxMessageSize), message)
              : inbox.put(message);
    }
    if (tooLarge) {
      return Delivery.TOO_LARGE;
    }
    return taken ? Delivery.ACCEPTED : Delivery.NO_LISTENER;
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

    @Override
    public SourceInstance open(Codec codec, SourceListener listener) {
      Inbox inbox = new Inbox();
      inboxes.merge(
          path,
          List.of(inbox),
          (old, added) -> Stream.concat(old.stream(), added.stream()).toList());
      return SourceThread.start(
          "httppush " + path,
          listener,
          guarded -> {
            try {
              inbox.deliverTo(guarded);
            } finally {
              remove(inbox);
            }
          });
    }

    private void remove(Inbox inbox) {
      inbox.close();
      inboxes.computeIfPresent(
          path,
          (key, old) -> {
            List<Inbox> rest = old.stream().filter(other -> !other.equals(inbox)).toList();
            return rest.isEmpty() ? null : rest;
          });
    }
  }
}
