package io.sluice.connectors.support;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.convert.JsonText;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A writer for a sink that takes each row as one payload.
 *
 * @param <A> the type of a row's address
 */
public final class PayloadWriter<A> implements SinkWriter {
  /** The way to the outside. Its methods are as those of {@link SinkWriter}. */
  public interface Transport<A> extends AutoCloseable {
    /** As {@link SinkWriter#write}, for at least one payload. */
    List<String> send(List<Payload<A>> payloads) throws InterruptedException;

    default OptionalInt rowsPerWrite() {
      return OptionalInt.empty();
    }

    default Duration linger() {
      return Duration.ZERO;
    }

    default List<String> finish(byte[] intent) throws InterruptedException {
      throw new IllegalStateException("It stores no intent");
    }

    @Override
    default void close() {}
  }

  private final Encoder encoder;
  private final Function<List<@Nullable Object>, A> addresses;
  private final Transport<A> transport;

  /** The changes or the error of a write that has yet to succeed, and what was made of them. */
  private @Nullable Object attempted;

  private List<Payload<A>> payloads = List.of();
  private List<String> refusals = List.of();

  /** {@code addresses} throws for a row that has none, and is given no values for an error. */
  public PayloadWriter(
      Encoder encoder, Function<List<@Nullable Object>, A> addresses, Transport<A> transport) {
    this.encoder = encoder;
    this.addresses = addresses;
    this.transport = transport;
  }

  /** What stands for a row error, as in eKuiper. */
  public static byte[] error(String reason) {
    return JsonText.bytes(Map.of("error", reason));
  }

  /** Ends {@link SinkWriter#writeError} if the outside can never take that error. */
  public static void requireTaken(List<String> refusals) {
    if (!refusals.isEmpty()) {
      throw new SluiceException(ErrorCode.INVALID_VALUE, refusals.get(0));
    }
  }

  @Override
  public List<String> write(List<Change> changes) throws InterruptedException {
    if (!changes.equals(attempted)) {
      encoder.prepare();
      attempted = null;
      refusals = new ArrayList<>();
      payloads = new ArrayList<>(changes.size());
      for (Change change : changes) {
        try {
          payloads.add(
              new Payload<>(addresses.apply(change.values()), encoder.encode(change.values())));
        } catch (SluiceException e) {
          refusals.add(e.getMessage());
        }
      }
      attempted = changes;
    }
    return send();
  }

  @Override
  public void writeError(String reason) throws InterruptedException {
    if (!reason.equals(attempted)) {
      refusals = List.of();
      payloads = List.of(new Payload<>(addresses.apply(List.of()), error(reason)));
      attempted = reason;
    }
    requireTaken(send());
  }

  @Override
  public OptionalInt rowsPerWrite() {
    return transport.rowsPerWrite();
  }

  @Override
  public Duration linger() {
    return transport.linger();
  }

  @Override
  public List<String> finish(byte[] intent) throws InterruptedException {
    return transport.finish(intent);
  }

  @Override
  public void close() {
    transport.close();
  }

  private List<String> send() throws InterruptedException {
    List<String> all = new ArrayList<>(refusals);
    if (!payloads.isEmpty()) {
      all.addAll(transport.send(payloads));
    }
    attempted = null;
    payloads = List.of();
    return all;
  }
}
