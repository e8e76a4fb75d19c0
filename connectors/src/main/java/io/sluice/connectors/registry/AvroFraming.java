package io.sluice.connectors.registry;

import io.sluice.connectors.format.avro.AvroEncoder;
import io.sluice.connectors.format.avro.AvroFormat;
import io.sluice.connectors.format.avro.AvroSchemas;
import io.sluice.connectors.spi.Codec;
import io.sluice.connectors.spi.FormatContext;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.Schema;

/** Avro: the record follows the header. */
final class AvroFraming implements Framing {
  private static final String TYPE = "AVRO";

  @Override
  public Codec codec(FormatContext context, SchemaRegistry registry) {
    Optional<Schema> reader = AvroFormat.findSchema(context);
    return new RegistryCodec(
        registry,
        TYPE,
        reader.isPresent() ? new AvroFormat().define(context).impliedColumns() : List.of(),
        (name, schema) -> {
          List<String> texts =
              new ArrayList<>(new LinkedHashSet<>(schema.allReferences().values()));
          texts.add(schema.text());
          return AvroFormat.codec(AvroSchemas.parseWritten(name, texts), reader, context);
        });
  }

  @Override
  public Writing writing(FormatContext context) {
    Schema schema =
        AvroFormat.findSchema(context).orElseGet(() -> AvroSchemas.of(context.declaredColumns()));
    return new Writing(
        new SchemaText(TYPE, schema.toString(), Map.of()),
        new AvroEncoder(schema, context.declaredColumns()));
  }
}
