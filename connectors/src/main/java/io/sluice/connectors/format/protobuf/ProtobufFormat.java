package io.sluice.connectors.format.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.Option;
import io.sluice.connectors.spi.Options;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.spi.Splitter;
import io.sluice.connectors.spi.WritableFormat;
import io.sluice.connectors.support.Splitters;
import io.sluice.core.spi.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** {@code FORMAT='protobuf'}: each payload is one message of the type that SCHEMAID names. */
public final class ProtobufFormat implements WritableFormat {
  @Override
  public String name() {
    return "protobuf";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(SCHEMAID);
  }

  @Override
  public Codec define(FormatContext context) {
    Descriptor message = findMessage(context);
    List<Field> columns =
        context.declaredColumns().isEmpty()
            ? ImpliedTypes.columnsOf(message)
            : context.declaredColumns();
    columns.forEach(column -> FieldReader.of(message, column));
    return new ProtobufCodec(message, columns, Splitters.wholeFile(context.environment()));
  }

  @Override
  public Encoder encoder(FormatContext context) {
    return new ProtobufEncoder(findMessage(context), context.declaredColumns());
  }

  /** Reads messages of a type that is known only when they come, by the names of its fields. */
  public static Codec byNames(Descriptor written, List<Field> declared) {
    return writer -> new NamedFieldsDecoder(written, declared, writer);
  }

  /** The type that SCHEMAID names. */
  public static Descriptor findMessage(FormatContext context) {
    Options options = context.options();
    String[] parts = options.get(SCHEMAID).split("\\.", 2);
    if (parts.length < 2) {
      throw options.refuse(SCHEMAID, "it must have the form schema.Message");
    }
    String text =
        context
            .schema(parts[0])
            .orElseThrow(
                () ->
                    options.refuse(
                        SCHEMAID,
                        ("there is no schema %s; register it with CREATE PROTOBUF SCHEMA, or as"
                                + " schemas/protobuf/%<s.proto in --config-dir")
                            .formatted(parts[0])));
    FileDescriptor file = ProtoFiles.compile(parts[0], text, context::schema);
    Map<String, Descriptor> messages = new LinkedHashMap<>();
    collect("", file.getMessageTypes(), messages);
    String qualifier = file.getPackage() + ".";
    String name =
        parts[1].startsWith(qualifier) ? parts[1].substring(qualifier.length()) : parts[1];
    return Optional.ofNullable(messages.get(name))
        .or(
            () ->
                messages.keySet().stream()
                    .filter(name::equalsIgnoreCase)
                    .findFirst()
                    .map(messages::get))
        .orElseThrow(
            () ->
                options.refuse(
                    SCHEMAID,
                    "the schema has no message " + name + "; it has " + messages.keySet()));
  }

  private static void collect(String outer, List<Descriptor> types, Map<String, Descriptor> all) {
    for (Descriptor type : types) {
      if (!type.getOptions().getMapEntry()) {
        all.put(outer + type.getName(), type);
        collect(outer + type.getName() + ".", type.getNestedTypes(), all);
      }
    }
  }

  private record ProtobufCodec(Descriptor message, List<Field> impliedColumns, Splitter wholeFile)
      implements Codec {
    @Override
    public Decoder newDecoder(RowWriter writer) {
      return new ProtobufDecoder(message, impliedColumns, writer);
    }

    @Override
    public Optional<Splitter> splitter() {
      return Optional.of(wholeFile);
    }
  }
}
