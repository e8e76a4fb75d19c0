package io.sluice.connectors.registry;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import io.sluice.connectors.format.protobuf.ProtoFiles;
import io.sluice.connectors.format.protobuf.ProtobufFormat;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.Decoder;
import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.spi.Format;
import io.sluice.connectors.spi.FormatContext;
import io.sluice.connectors.spi.RowWriter;
import io.sluice.connectors.support.Payloads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Protobuf: after the header comes the place of the message's type in its file, as a count and that
 * many indexes. A count of 0 stands for the file's first type.
 */
final class ProtobufFraming implements Framing {
  private static final String TYPE = "PROTOBUF";

  private final ProtobufFormat plain = new ProtobufFormat();

  @Override
  public Codec codec(FormatContext context, SchemaRegistry registry) {
    boolean named = context.options().isGiven(Format.SCHEMAID);
    Optional<Codec> own = named ? Optional.of(plain.define(context)) : Optional.empty();
    String wanted = named ? ProtobufFormat.findMessage(context).getName() : "";
    Function<Descriptor, Codec> codecs =
        written -> {
          if (named && !written.getName().equals(wanted)) {
            throw Payloads.reject(
                "The message is a protobuf %s, and the stream reads %s"
                    .formatted(written.getName(), wanted));
          }
          return own.orElseGet(() -> ProtobufFormat.byNames(written, context.declaredColumns()));
        };
    return new RegistryCodec(
        registry,
        TYPE,
        own.map(Codec::impliedColumns).orElse(List.of()),
        (name, schema) -> {
          FileDescriptor file =
              ProtoFiles.compileByPaths(name, schema.text(), BuiltInProtos.importsOf(schema));
          return writer -> decoder(file, codecs, writer);
        });
  }

  @Override
  public Writing writing(FormatContext context) {
    Descriptor message = ProtobufFormat.findMessage(context);
    byte[] place = placeOf(message);
    Encoder body = plain.encoder(context);
    return new Writing(
        textOf(message.getFile(), context, new HashMap<>()),
        values -> {
          byte[] encoded = body.encode(values);
          return ByteBuffer.allocate(place.length + encoded.length).put(place).put(encoded).array();
        });
  }

  private static Decoder decoder(
      FileDescriptor file, Function<Descriptor, Codec> codecs, RowWriter writer) {
    Map<Descriptor, Decoder> decoders = new HashMap<>();
    List<Descriptor> outermost = file.getMessageTypes();
    return payload -> {
      CodedInputStream input = CodedInputStream.newInstance(payload);
      decoders
          .computeIfAbsent(typeAt(input, outermost), type -> codecs.apply(type).newDecoder(writer))
          .decode(Arrays.copyOfRange(payload, input.getTotalBytesRead(), payload.length));
    };
  }

  private static Descriptor typeAt(CodedInputStream input, List<Descriptor> outermost)
      throws IOException {
    try {
      int count = input.readSInt32();
      Descriptor type = pick(outermost, count == 0 ? 0 : count < 0 ? -1 : input.readSInt32());
      for (int level = 1; level < count; level++) {
        type = pick(nested(type), input.readSInt32());
      }
      return type;
    } catch (InvalidProtocolBufferException e) {
      throw Payloads.reject("The message ends inside the schema registry's header");
    }
  }

  private static Descriptor pick(List<Descriptor> types, int index) {
    if (index < 0 || index >= types.size()) {
      throw Payloads.reject("The message's header names a type that its protobuf schema lacks");
    }
    return types.get(index);
  }

  /** Those that the schema's text declares. */
  private static List<Descriptor> nested(Descriptor type) {
    return type.getNestedTypes().stream()
        .filter(inner -> !inner.getOptions().getMapEntry())
        .toList();
  }

  private static byte[] placeOf(Descriptor message) {
    List<Integer> indexes = new ArrayList<>();
    for (Descriptor type = message; type != null; type = type.getContainingType()) {
      Descriptor outer = type.getContainingType();
      indexes.add(0, outer == null ? type.getIndex() : nested(outer).indexOf(type));
    }
    if (indexes.equals(List.of(0))) {
      return new byte[1];
    }
    indexes.add(0, indexes.size());
    byte[] place =
        new byte[indexes.stream().mapToInt(CodedOutputStream::computeSInt32SizeNoTag).sum()];
    CodedOutputStream output = CodedOutputStream.newInstance(place);
    try {
      for (int index : indexes) {
        output.writeSInt32NoTag(index);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return place;
  }

  private static SchemaText textOf(
      FileDescriptor file, FormatContext context, Map<String, SchemaText> done) {
    SchemaText known = done.get(file.getName());
    if (known != null) {
      return known;
    }
    Map<String, SchemaText> references = new LinkedHashMap<>();
    for (FileDescriptor imported : file.getDependencies()) {
      if (!ProtoFiles.isWellKnown(imported.getName())) {
        references.put(imported.getName(), textOf(imported, context, done));
      }
    }
    SchemaText text =
        new SchemaText(
            TYPE, context.schema(ProtoFiles.schemaName(file.getName())).orElseThrow(), references);
    done.put(file.getName(), text);
    return text;
  }
}
