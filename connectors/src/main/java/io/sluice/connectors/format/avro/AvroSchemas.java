package io.sluice.connectors.format.avro;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.LogicalTypes;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Parses Avro schemas, and makes one for the columns of a query. */
public final class AvroSchemas {
  private static final Pattern NAME = Pattern.compile("[A-Za-z_]\\w*");

  private AvroSchemas() {}

  /** Reads a schema that must be a record, or refuses it with the cause. */
  public static Schema parseRecord(String name, String text) {
    Schema schema = parse(name, new Schema.Parser(), List.of(text));
    if (schema.getType() != Schema.Type.RECORD) {
      throw invalid(name, "it must be a record, and is " + schema.getType().getName());
    }
    return schema;
  }

  /**
   * Reads a schema that data has been written with, so that a flaw which does no harm is let pass.
   *
   * @param texts the schema itself comes last, after those whose types it names
   */
  public static Schema parseWritten(String name, List<String> texts) {
    return parse(
        name, new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false), texts);
  }

  /** A record with a field for each column. Every field may be null, and is so by default. */
  public static Schema of(List<Field> columns) {
    return record("Row", "sluice", columns);
  }

  /** The record's field of that name: exactly, or else ignoring case. */
  static Schema.@Nullable Field field(Schema record, String name) {
    Schema.Field exact = record.getField(name);
    return exact != null
        ? exact
        : record.getFields().stream()
            .filter(field -> field.name().equalsIgnoreCase(name))
            .findFirst()
            .orElse(null);
  }

  static SluiceException noField(Schema record, String name) {
    return new SluiceException(
        ErrorCode.INVALID_DEFINITION,
        "The Avro record %s has no field %s; it has %s"
            .formatted(
                record.getName(),
                name,
                record.getFields().stream().map(Schema.Field::name).toList()));
  }

  /** Whether the reader's type has the writer's name, or has it as an alias, in any namespace. */
  static boolean isNamedAs(Schema reader, Schema written) {
    return Stream.concat(Stream.of(reader.getName()), reader.getAliases().stream())
        .anyMatch(name -> name.substring(name.lastIndexOf('.') + 1).equals(written.getName()));
  }

  /** The branches of a union, or else the schema alone. */
  static List<Schema> branches(Schema schema) {
    return schema.isUnion() ? schema.getTypes() : List.of(schema);
  }

  /** Empty if it has none, or one that does not suit its type. */
  static String logicalType(Schema schema) {
    return schema.getLogicalType() == null ? "" : schema.getLogicalType().getName();
  }

  private static Schema parse(String name, Schema.Parser parser, List<String> texts) {
    try {
      texts.subList(0, texts.size() - 1).forEach(parser::parse);
      return parser.parse(texts.get(texts.size() - 1).replaceFirst("^\\uFEFF", ""));
    } catch (RuntimeException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw invalid(
          name,
          cause instanceof JsonProcessingException json
              ? "it is not JSON: " + json.getOriginalMessage()
              : Objects.requireNonNullElse(e.getMessage(), e.toString()));
    } catch (StackOverflowError e) {
      throw invalid(name, "it is nested too deeply");
    }
  }

  private static Schema record(String name, String namespace, List<Field> columns) {
    List<Schema.Field> fields = new ArrayList<>();
    for (Field column : columns) {
      if (!NAME.matcher(column.name()).matches()) {
        throw new SluiceException(
            ErrorCode.INVALID_DEFINITION,
            "Avro has no field named %s; rename it with AS, to letters, digits and underscores"
                .formatted(column.name()));
      }
      fields.add(
          new Schema.Field(
              column.name(),
              nullable(column.type(), column.name(), namespace + "." + name),
              null,
              Schema.Field.NULL_DEFAULT_VALUE));
    }
    return Schema.createRecord(name, null, namespace, false, fields);
  }

  private static Schema nullable(DataType type, String name, String namespace) {
    Schema value =
        switch (type.kind()) {
          case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
          case TINYINT, SMALLINT, INTEGER -> Schema.create(Schema.Type.INT);
          case BIGINT -> Schema.create(Schema.Type.LONG);
          case FLOAT -> Schema.create(Schema.Type.DOUBLE);
          case DECIMAL ->
              LogicalTypes.decimal(type.precision(), type.scale())
                  .addToSchema(Schema.create(Schema.Type.BYTES));
          case STRING -> Schema.create(Schema.Type.STRING);
          case BYTEA -> Schema.create(Schema.Type.BYTES);
          case DATETIME ->
              LogicalTypes.timestampMillis().addToSchema(Schema.create(Schema.Type.LONG));
          case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
          case TIME -> LogicalTypes.timeMillis().addToSchema(Schema.create(Schema.Type.INT));
          case ARRAY -> Schema.createArray(nullable(type.element(), name, namespace));
          // A record may not be named as a primitive type is.
          case STRUCT -> record(name + "_record", namespace, type.fields());
          case ANY ->
              throw new SluiceException(
                  ErrorCode.INVALID_DEFINITION,
                  "Avro needs a type for %s, which is a schemaless field; CAST it, or name a schema with SCHEMAID"
                      .formatted(name));
        };
    return Schema.createUnion(Schema.create(Schema.Type.NULL), value);
  }

  private static SluiceException invalid(String name, String reason) {
    return new SluiceException(
        ErrorCode.INVALID_DEFINITION, "The Avro schema " + name + " is not valid: " + reason);
  }
}
