package io.sluice.connectors.registry;

import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.SinkType;
import io.sluice.connectors.spi.WritableFormat;
import java.util.List;
import java.util.Map;

/** A format whose payloads begin with the id of their schema in a registry. */
public final class RegistryFormat implements WritableFormat {
  private static final Map<String, Framing> FRAMINGS =
      Map.of(
          "avro", new AvroFraming(), "protobuf", new ProtobufFraming(), "json", new JsonFraming());

  private final Format plain;
  private final Framing framing;

  private RegistryFormat(Format plain, Framing framing) {
    this.plain = plain;
    this.framing = framing;
  }

  /** The format as the keys of a stream or a sink, over those of its connection, want it. */
  public static Format of(Format plain, Options options) {
    Framing framing = FRAMINGS.get(plain.name());
    boolean hasRegistry = options.isGiven(RegistryOptions.URL);
    if (!options.find(RegistryOptions.FRAMED).orElse(hasRegistry && framing != null)) {
      if (options.isGiven(RegistryOptions.SUBJECT)) {
        throw options.refuse(RegistryOptions.SUBJECT, "the sink uses no schema registry");
      }
      return plain;
    }
    if (!hasRegistry) {
      throw options.refuse(RegistryOptions.FRAMED, "give the connection a SCHEMA_REGISTRY_URL");
    }
    if (framing == null) {
      throw options.refuse(RegistryOptions.FRAMED, "it needs the FORMAT avro, protobuf or json");
    }
    return new RegistryFormat(plain, framing);
  }

  @Override
  public String name() {
    return plain.name();
  }

  @Override
  public List<Option<?>> options() {
    return plain.options();
  }

  @Override
  public Codec define(FormatContext context) {
    return framing.codec(context, registry(context));
  }

  @Override
  public Encoder encoder(FormatContext context) {
    String subject = subject(context.options());
    Framing.Writing writing = framing.writing(context);
    // Only the registry could give the header its id.
    return context.environment().replacesConnectors()
        ? writing.body()
        : new FramedEncoder(registry(context), subject, writing);
  }

  private static String subject(Options options) {
    String topic = options.get(SinkType.DATASOURCE);
    if (topic.contains("{{") && !options.isGiven(RegistryOptions.SUBJECT)) {
      throw options.refuse(RegistryOptions.SUBJECT, "a topic that is a template gives no subject");
    }
    return options.find(RegistryOptions.SUBJECT).orElse(topic + "-value");
  }

  private static SchemaRegistry registry(FormatContext context) {
    return new SchemaRegistry(
        new RegistryHttp(new RegistryOptions(context.options(), context.environment())));
  }
}
