package io.sluice.connectors.registry;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.text.Units;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * Reads each payload by the schema that it names. The source's thread fetches a schema before it
 * gives the message, so a decoder never waits. No schema is evicted, as its messages may be queued.
 */
final class RegistryCodec implements Codec {
  /** The text of all schemas that one stream keeps. */
  private static final int MOST_CHARACTERS = 16 << 20;

  /** What a schema counts for at least, as each decoder holds a reader for it. */
  private static final int LEAST_CHARACTERS = 1 << 10;

  private static final Duration REFUSALS_LAST = Duration.ofSeconds(10);
  private static final int MOST_REFUSALS = 1000;

  /** Makes the codec for what follows the header, or throws why it cannot be read. */
  @FunctionalInterface
  interface Compiler {
    Codec compile(String name, SchemaText schema);
  }

  private record Loaded(SchemaText schema, Codec codec) {}

  private final SchemaRegistry registry;
  private final String type;
  private final List<Field> impliedColumns;
  private final Compiler compiler;
  private final Map<Integer, Loaded> loaded = new ConcurrentHashMap<>();
  private final AtomicLong characters = new AtomicLong();

  /** What the stream's earlier definitions have loaded and may yet load, the latest first. */
  private volatile List<Map<Integer, Loaded>> inherited = List.of();

  /** Why ids could not be used, so that a flood of their messages is no flood of requests. */
  private final Cache<Integer, String> refusals =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumSize(MOST_REFUSALS)
          .expireAfterWrite(REFUSALS_LAST)
          .build();

  RegistryCodec(
      SchemaRegistry registry, String type, List<Field> impliedColumns, Compiler compiler) {
    this.registry = registry;
    this.type = type;
    this.impliedColumns = impliedColumns;
    this.compiler = compiler;
  }

  @Override
  public List<Field> impliedColumns() {
    return impliedColumns;
  }

  @Override
  public boolean isPrepared(byte[] payload) {
    return !Framing.hasHeader(payload) || loaded.containsKey(idOf(payload));
  }

  @Override
  public void prepare(byte[] payload) throws InterruptedException {
    if (isPrepared(payload)) {
      return;
    }
    int id = idOf(payload);
    String refusal = refusals.getIfPresent(id);
    if (refusal != null) {
      throw Payloads.reject(refusal);
    }
    try {
      load(id);
    } catch (SluiceException e) {
      if (e.code() != ErrorCode.SOURCE_UNAVAILABLE) {
        refusals.put(id, e.getMessage());
      }
      throw e;
    }
  }

  @Override
  public void inherit(Codec earlier) {
    if (earlier instanceof RegistryCodec other && !other.equals(this)) {
      inherited = Stream.concat(Stream.of(other.loaded), other.inherited.stream()).toList();
    }
  }

  @Override
  public Decoder newDecoder(RowWriter writer) {
    Map<Integer, Decoder> own = new HashMap<>();
    // Kept apart, as an earlier definition may have named another registry.
    Map<Integer, Decoder> earlier = new HashMap<>();
    return payload -> {
      if (!Framing.hasHeader(payload)) {
        throw Payloads.reject(
            "The message lacks the schema registry's header; for a topic without it, give the"
                + " stream SCHEMA_REGISTRY=false");
      }
      int id = idOf(payload);
      Loaded schema = loaded.get(id);
      Map<Integer, Decoder> decoders = schema == null ? earlier : own;
      Decoder decoder = decoders.get(id);
      if (decoder == null) {
        decoder = (schema == null ? compileInherited(id) : schema.codec()).newDecoder(writer);
        decoders.put(id, decoder);
      }
      decoder.decode(Framing.withoutHeader(payload));
    };
  }

  private void load(int id) throws InterruptedException {
    if (id <= 0) {
      throw Payloads.reject("The message's header has the schema id " + id + ", which cannot be");
    }
    SchemaText schema = registry.fetch(id);

    long size =
        Math.max(
            LEAST_CHARACTERS,
            schema.text().length()
                + schema.allReferences().values().stream().mapToLong(String::length).sum());
    if (characters.get() + size > MOST_CHARACTERS) {
      throw Payloads.reject(
          "The schema %d would bring the stream's schemas past %s of text"
              .formatted(id, Units.SIZE.format(MOST_CHARACTERS)));
    }
    if (loaded.putIfAbsent(id, new Loaded(schema, compile(id, schema))) == null) {
      characters.addAndGet(size);
    }
  }

  private Codec compileInherited(int id) {
    for (Map<Integer, Loaded> schemas : inherited) {
      Loaded found = schemas.get(id);
      if (found != null) {
        return compile(id, found.schema());
      }
    }
    throw Payloads.reject("The message came before the stream used a schema registry");
  }

  private Codec compile(int id, SchemaText schema) {
    if (!schema.type().equals(type)) {
      throw Payloads.reject(
          "The registry's schema %d is %s, and the stream's FORMAT is %s"
              .formatted(id, schema.type(), type));
    }
    return compiler.compile("with the id " + id, schema);
  }

  private static int idOf(byte[] payload) {
    return ByteBuffer.wrap(payload).getInt(1);
  }
}
