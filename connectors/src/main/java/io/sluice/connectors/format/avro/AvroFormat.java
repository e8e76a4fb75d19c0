package io.sluice.connectors.format.avro;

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
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;

/** {@code FORMAT='avro'}: each payload is one record of the schema that SCHEMAID names. */
public final class AvroFormat implements WritableFormat {
  @Override
  public String name() {
    return "avro";
  }

  @Override
  public List<Option<?>> options() {
    return List.of(SCHEMAID);
  }

  @Override
  public Codec define(FormatContext context) {
    Schema schema = requireSchema(context);
    context.declaredColumns().forEach(column -> requireField(schema, column));
    return codec(schema, Optional.of(schema), context);
  }

  @Override
  public Encoder encoder(FormatContext context) {
    return new AvroEncoder(requireSchema(context), context.declaredColumns());
  }

  /** The schema that SCHEMAID names, if it is given. */
  public static Optional<Schema> findSchema(FormatContext context) {
    Options options = context.options();
    return options
        .find(SCHEMAID)
        .map(
            name ->
                AvroSchemas.parseRecord(
                    name,
                    context
                        .schema(name + FormatContext.AVRO_SUFFIX)
                        .orElseThrow(
                            () ->
                                options.refuse(
                                    SCHEMAID,
                                    "there is no schema %s; register it with CREATE AVRO SCHEMA, or as schemas/avro/%<s.avsc in --config-dir"
                                        .formatted(name)))));
  }

  /**
   * Reads payloads that were written with one schema.
   *
   * @param reader the stream's own, which gives its columns, their former names and their defaults
   */
  public static Codec codec(Schema written, Optional<Schema> reader, FormatContext context) {
    List<Field> implied =
        context.declaredColumns().isEmpty()
            ? reader.map(AvroColumns::of).orElse(List.of())
            : List.of();
    int deepest = context.environment().maxJsonNesting();
    Splitter wholeFile = Splitters.wholeFile(context.environment());
    return new Codec() {
      @Override
      public List<Field> impliedColumns() {
        return implied;
      }

      @Override
      public Decoder newDecoder(RowWriter writer) {
        return new AvroDecoder(written, reader.orElse(null), deepest, writer);
      }

      @Override
      public Optional<Splitter> splitter() {
        return Optional.of(wholeFile);
      }
    };
  }

  private static Schema requireSchema(FormatContext context) {
    return findSchema(context)
        .orElseThrow(
            () ->
                context
                    .options()
                    .refuse(
                        SCHEMAID,
                        "Avro needs a schema; name one of CREATE AVRO SCHEMA, or give the Kafka"
                            + " connection a SCHEMA_REGISTRY_URL"));
  }

  private static void requireField(Schema record, Field column) {
    if (AvroSchemas.field(record, column.name()) == null) {
      throw AvroSchemas.noField(record, column.name());
    }
  }
}
