package io.sluice.connectors.format.protobuf;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import io.sluice.connectors.spi.Encoder;
import io.sluice.connectors.support.Payloads;
import io.sluice.core.convert.PlainValues;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.SluiceException;
import io.sluice.core.spi.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Writes each column to the field that a stream would read it from. NULL leaves a field unset. */
final class ProtobufEncoder implements Encoder {
  private record Part(FieldDescriptor field, UnaryOperator<Object> writing) {}

  private final Descriptor type;
  private final List<Part> parts = new ArrayList<>();

  ProtobufEncoder(Descriptor type, List<Field> columns) {
    this.type = type;
    for (Field column : columns) {
      FieldDescriptor field = FieldReader.of(type, column).field();
      DataType single = field.isRepeated() ? column.type().element() : column.type();
      parts.add(new Part(field, writing(field, single)));
    }
    for (FieldDescriptor field : type.getFields()) {
      if (field.isRequired() && parts.stream().noneMatch(part -> part.field().equals(field))) {
        throw unwritable(field, "is required; give the query a column of that name");
      }
    }
  }

  @Override
  public byte[] encode(List<@Nullable Object> values) {
    return message(values).toByteArray();
  }

  @Override
  public String contentType() {
    return "application/x-protobuf";
  }

  private DynamicMessage message(List<?> values) {
    DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
    for (int i = 0; i < parts.size(); i++) {
      set(message, parts.get(i), values.get(i));
    }
    return message.build();
  }

  private static void set(DynamicMessage.Builder message, Part part, @Nullable Object value) {
    FieldDescriptor field = part.field();
    if (value == null) {
      if (field.isRequired()) {
        throw misfit(field, "NULL");
      }
    } else if (field.isRepeated()) {
      for (Object element : (List<?>) value) {
        if (element == null) {
          throw misfit(field, "a NULL element");
        }
        message.addRepeatedField(field, part.writing().apply(element));
      }
    } else if (field.getContainingOneof() != null && message.hasOneof(field.getContainingOneof())) {
      throw misfit(field, "a value beside another of its oneof");
    } else {
      message.setField(field, part.writing().apply(value));
    }
  }

  private static UnaryOperator<Object> writing(FieldDescriptor field, DataType type) {
    return switch (field.getJavaType()) {
      case INT, LONG -> value -> integer(field, value);
      case FLOAT -> value -> narrow(field, (Double) value);
      case DOUBLE, BOOLEAN -> value -> value;
      case STRING -> value -> PlainValues.text(requireNonNull(PlainValues.of(value, type)));
      case BYTE_STRING -> value -> ByteString.copyFrom(((Bytes) value).toArray());
      case ENUM -> value -> constant(field, value);
      case MESSAGE -> messageWriting(field, type);
    };
  }

  private static UnaryOperator<Object> messageWriting(FieldDescriptor field, DataType type) {
    Descriptor message = field.getMessageType();
    List<FieldDescriptor> inner = message.getFields();
    if (type.kind() == TypeKind.STRUCT) {
      ProtobufEncoder encoder = new ProtobufEncoder(message, type.fields());
      return value -> encoder.message((List<?>) value);
    }
    if (ImpliedTypes.isTimestamp(message)) {
      return value -> {
        Instant instant = Instant.ofEpochMilli((Long) value);
        return DynamicMessage.newBuilder(message)
            .setField(inner.get(0), instant.getEpochSecond())
            .setField(inner.get(1), instant.getNano())
            .build();
      };
    }
    if (ImpliedTypes.isWrapper(message)) {
      UnaryOperator<Object> wrapped = writing(inner.get(0), type);
      return value ->
          DynamicMessage.newBuilder(message).setField(inner.get(0), wrapped.apply(value)).build();
    }
    throw unwritable(field, "is a message; give it a STRUCT, and not text");
  }

  private static Object integer(FieldDescriptor field, Object value) {
    BigDecimal exact = value instanceof BigDecimal given ? given : BigDecimal.valueOf((Long) value);
    BigInteger number = exact.toBigInteger();
    int bits = field.getJavaType() == FieldDescriptor.JavaType.INT ? Integer.SIZE : Long.SIZE;
    boolean fits =
        switch (field.getType()) {
          case UINT32, FIXED32, UINT64, FIXED64 ->
              number.signum() >= 0 && number.bitLength() <= bits;
          default -> number.bitLength() < bits;
        };
    if (!fits || new BigDecimal(number).compareTo(exact) != 0) {
      throw misfit(field, exact.toPlainString());
    }
    return bits == Integer.SIZE ? (Object) number.intValue() : (Object) number.longValue();
  }

  private static float narrow(FieldDescriptor field, double value) {
    if (Double.isFinite(value) && Float.isInfinite((float) value)) {
      throw misfit(field, String.valueOf(value));
    }
    return (float) value;
  }

  private static EnumValueDescriptor constant(FieldDescriptor field, Object value) {
    return field.getEnumType().getValues().stream()
        .filter(known -> value.equals(known.getName()) || value.equals((long) known.getNumber()))
        .findFirst()
        .orElseThrow(() -> misfit(field, "a value that its enum does not have"));
  }

  private static SluiceException misfit(FieldDescriptor field, String value) {
    return Payloads.reject("The protobuf field " + field.getFullName() + " cannot hold " + value);
  }

  private static SluiceException unwritable(FieldDescriptor field, String reason) {
    return new SluiceException(
        ErrorCode.INVALID_DEFINITION, "The protobuf field " + field.getFullName() + " " + reason);
  }
}
