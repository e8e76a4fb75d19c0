package io.sluice.connectors.format.protobuf;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import io.sluice.core.convert.JsonText;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.math.BigInteger;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Reads one field of a message as the value that a column or STRUCT field needs. */
record FieldReader(FieldDescriptor field, UnaryOperator<Object> reading) {
  /** Refuses a column that the message does not have, or has with another type. */
  static FieldReader of(Descriptor message, Field column) {
    FieldDescriptor field =
        Optional.ofNullable(message.findFieldByName(column.name()))
            .or(
                () ->
                    message.getFields().stream()
                        .filter(other -> other.getName().equalsIgnoreCase(column.name()))
                        .findFirst())
            .orElseThrow(
                () ->
                    new SluiceException(
                        ErrorCode.INVALID_DEFINITION,
                        "The protobuf message %s has no field %s; it has %s"
                            .formatted(
                                message.getName(),
                                column.name(),
                                message.getFields().stream()
                                    .map(FieldDescriptor::getName)
                                    .toList())));
    DataType type = column.type();
    if (field.isRepeated() != (type.kind() == TypeKind.ARRAY)) {
      throw disagreement(field, column);
    }
    UnaryOperator<Object> single =
        reading(field, field.isRepeated() ? type.element() : type)
            .orElseThrow(() -> disagreement(field, column));
    return new FieldReader(field, single);
  }

  /** Null for a field that can tell that it is not set. */
  @Nullable Object read(DynamicMessage message) {
    if (field.isRepeated()) {
      return ((List<?>) message.getField(field)).stream().map(reading).toList();
    }
    boolean absent = field.hasPresence() && !field.hasDefaultValue() && !message.hasField(field);
    return absent ? null : reading.apply(message.getField(field));
  }

  private static Optional<UnaryOperator<Object>> reading(FieldDescriptor field, DataType type) {
    TypeKind kind = type.kind();
    return switch (field.getJavaType()) {
      case INT, LONG ->
          when(
              kind.isInteger()
                  || kind == TypeKind.DECIMAL
                  || kind == TypeKind.DATETIME
                  || kind == TypeKind.DATE,
              value -> plain(field, value));
      case FLOAT, DOUBLE -> when(kind == TypeKind.FLOAT, value -> value);
      case BOOLEAN -> when(kind == TypeKind.BOOLEAN, value -> value);
      case STRING -> when(kind == TypeKind.STRING || kind == TypeKind.DATETIME, value -> value);
      case BYTE_STRING -> when(kind == TypeKind.BYTEA, value -> plain(field, value));
      case ENUM ->
          kind.isInteger()
              ? Optional.of(value -> ((EnumValueDescriptor) value).getNumber())
              : when(kind == TypeKind.STRING, value -> plain(field, value));
      case MESSAGE -> messageReading(field, type);
    };
  }

  private static Optional<UnaryOperator<Object>> messageReading(
      FieldDescriptor field, DataType type) {
    Descriptor message = field.getMessageType();
    if (type.kind() == TypeKind.STRUCT) {
      Map<String, FieldReader> readers = new HashMap<>();
      type.fields().forEach(part -> readers.put(part.name(), of(message, part)));
      return Optional.of(
          value -> {
            Map<String, @Nullable Object> parts = new HashMap<>();
            readers.forEach((name, reader) -> parts.put(name, reader.read((DynamicMessage) value)));
            return parts;
          });
    }
    if (ImpliedTypes.isTimestamp(message)) {
      return when(type.kind() == TypeKind.DATETIME, value -> plain(field, value));
    }
    if (ImpliedTypes.isWrapper(message)) {
      FieldDescriptor inner = message.getFields().get(0);
      return reading(inner, type)
          .map(reading -> value -> reading.apply(((DynamicMessage) value).getField(inner)));
    }
    return when(type.kind() == TypeKind.STRING, value -> JsonText.of(plain(field, value)));
  }

  /** One value of the field, with no class of protobuf's left in it. */
  private static Object plain(FieldDescriptor field, Object value) {
    return switch (field.getType()) {
      case UINT32, FIXED32 -> Integer.toUnsignedLong((Integer) value);
      case UINT64, FIXED64 ->
          (Long) value >= 0 ? value : new BigInteger(Long.toUnsignedString((Long) value));
      case BYTES -> ((ByteString) value).toByteArray();
      case ENUM -> {
        EnumValueDescriptor constant = (EnumValueDescriptor) value;
        boolean known = field.getEnumType().findValueByNumber(constant.getNumber()) != null;
        yield known ? constant.getName() : String.valueOf(constant.getNumber());
      }
      case MESSAGE, GROUP -> plainMessage((DynamicMessage) value);
      default -> value;
    };
  }

  private static Object plainMessage(DynamicMessage message) {
    List<FieldDescriptor> fields = message.getDescriptorForType().getFields();
    if (ImpliedTypes.isTimestamp(message.getDescriptorForType())) {
      // Far outside DATETIME, which reports it, but still inside Instant, which would throw.
      long farthest = Instant.MAX.getEpochSecond() / 2;
      long seconds =
          Math.max(-farthest, Math.min(farthest, (Long) message.getField(fields.get(0))));
      return Instant.ofEpochSecond(seconds, (Integer) message.getField(fields.get(1)));
    }
    Map<String, Object> members = new LinkedHashMap<>();
    for (FieldDescriptor field : fields) {
      Object member = new FieldReader(field, value -> plain(field, value)).read(message);
      if (member != null) {
        members.put(field.getName(), member);
      }
    }
    return members;
  }

  private static Optional<UnaryOperator<Object>> when(
      boolean agrees, UnaryOperator<Object> reading) {
    return agrees ? Optional.of(reading) : Optional.empty();
  }

  private static SluiceException disagreement(FieldDescriptor field, Field column) {
    String type =
        field.getJavaType() == FieldDescriptor.JavaType.MESSAGE
            ? field.getMessageType().getName()
            : field.getType().name().toLowerCase(Locale.ROOT);
    return new SluiceException(
        ErrorCode.INVALID_DEFINITION,
        "%s does not agree with the protobuf field %s, which is %s%s; change it, or for a stream declare ()"
            .formatted(column, field.getFullName(), field.isRepeated() ? "repeated " : "", type));
  }
}
