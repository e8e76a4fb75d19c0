package io.sluice.connectors.format.avro;

import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;

/** The columns that a record has when a stream declares none. */
final class AvroColumns {
  /** Records that each use the next one twice would otherwise have billions. */
  private static final int MOST_FIELDS = 10_000;

  private static final int DEEPEST = 100;
  private static final int MOST_DECIMAL_DIGITS = 38;

  private final Deque<String> enclosing = new ArrayDeque<>();
  private int fieldCount;

  private AvroColumns() {}

  static List<Field> of(Schema record) {
    if (record.getFields().isEmpty()) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION, "The Avro record " + record.getName() + " has no fields");
    }
    return new AvroColumns().fieldsOf(record);
  }

  private List<Field> fieldsOf(Schema record) {
    enclosing.push(record.getFullName());
    fieldCount += record.getFields().size();
    if (fieldCount > MOST_FIELDS || enclosing.size() > DEEPEST) {
      throw new SluiceException(
          ErrorCode.INVALID_DEFINITION,
          "The Avro record %s has too many nested fields; declare the columns that you need"
              .formatted(enclosing.getLast()));
    }
    List<Field> fields = new ArrayList<>();
    for (Schema.Field field : record.getFields()) {
      fields.add(new Field(field.name(), typeOf(field.schema())));
    }
    enclosing.pop();
    return fields;
  }

  /** What no SQL type can hold is text: JSON, if it is nested. */
  private DataType typeOf(Schema schema) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      return decimal.getPrecision() > MOST_DECIMAL_DIGITS
          ? DataType.STRING
          : DataType.decimal(decimal.getPrecision(), decimal.getScale());
    }
    Optional<AvroTime> time = AvroTime.of(schema);
    if (time.isPresent()) {
      return time.get().type();
    }
    return switch (schema.getType()) {
      case BOOLEAN -> DataType.BOOLEAN;
      case INT, LONG -> DataType.BIGINT;
      case FLOAT, DOUBLE -> DataType.FLOAT;
      case STRING, ENUM, MAP, NULL -> DataType.STRING;
      case BYTES, FIXED ->
          schema.getLogicalType() instanceof LogicalTypes.Uuid ? DataType.STRING : DataType.BYTEA;
      case ARRAY -> DataType.array(typeOf(schema.getElementType()));
      case RECORD ->
          enclosing.contains(schema.getFullName()) || schema.getFields().isEmpty()
              ? DataType.STRING
              : DataType.struct(fieldsOf(schema));
      case UNION -> {
        List<DataType> types =
            schema.getTypes().stream()
                .filter(branch -> branch.getType() != Schema.Type.NULL)
                .map(this::typeOf)
                .distinct()
                .toList();
        yield types.size() == 1 ? types.get(0) : DataType.STRING;
      }
    };
  }
}
