package io.sluice.connectors.registry;

import io.sluice.connectors.spi.Encoder;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Puts the header before each payload. The schema is registered before the first is written. */
final class FramedEncoder implements Encoder {
  private final SchemaRegistry registry;
  private final String subject;
  private final Framing.Writing writing;
  private volatile @Nullable Integer id;

  FramedEncoder(SchemaRegistry registry, String subject, Framing.Writing writing) {
    this.registry = registry;
    this.subject = subject;
    this.writing = writing;
  }

  @Override
  public void prepare() throws InterruptedException {
    if (id == null) {
      id = registry.register(subject, writing.schema());
    }
  }

  @Override
  public byte[] encode(List<@Nullable Object> values) {
    byte[] body = writing.body().encode(values);
    return ByteBuffer.allocate(Framing.HEADER_BYTES + body.length)
        .put((byte) 0)
        .putInt(Objects.requireNonNull(id, "The encoder was not prepared"))
        .put(body)
        .array();
  }
}
