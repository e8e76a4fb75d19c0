package io.sluice.connectors.support;

import io.sluice.connectors.spi.Change;
import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.spi.SinkWriter;
import io.sluice.core.convert.JsonText;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A writer for a sink that takes each row as one payload. */
public final class PayloadWriter implements SinkWriter {
  /** The way to the outside. */
  public interface Transport extends AutoCloseable {
    /** As {@link SinkWriter#write}, for at least one payload. */
    List<String> send(List<byte[]> payloads) throws InterruptedException;

    @Override
    default void close() {}
  }

  private final Encoder encoder;
  private final Transport transport;

  public PayloadWriter(Encoder encoder, Transport transport) {
    this.encoder = encoder;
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
    List<String> refusals = new ArrayList<>();
    List<byte[]> payloads = new ArrayList<>(changes.size());
    for (Change change : changes) {
      try {
        payloads.add(encoder.encode(change.values()));
      } catch (SluiceException e) {
        refusals.add(e.getMessage());
      }
    }
    if (!payloads.isEmpty()) {
      refusals.addAll(transport.send(payloads));
    }
    return refusals;
  }

  @Override
  public void writeError(String reason) throws InterruptedException {
    requireTaken(transport.send(List.of(error(reason))));
  }

  @Override
  public void close() {
    transport.close();
  }
}
