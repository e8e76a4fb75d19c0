package io.sluice.driver.frame;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Encodes single values, in the boxed form that {@link ValueKind} describes. */
public final class ValueCodec {
  private static final List<ValueType> ANY_TYPES =
      Stream.of(ValueKind.BOOLEAN, ValueKind.BIGINT, ValueKind.FLOAT, ValueKind.STRING)
          .map(ValueType::of)
          .toList();

  private static final int JSON_TAG = ANY_TYPES.size();

  private ValueCodec() {}

  public static void writeNullable(WireWriter out, @Nullable Object value, ValueType type) {
    out.writeBoolean(value != null);
    if (value != null) {
      write(out, value, type);
    }
  }

  public static @Nullable Object readNullable(WireReader in, ValueType type)
      throws ProtocolException {
    return in.readBoolean() ? read(in, type) : null;
  }

  /** The type that a value of type ANY really has. */
  public static ValueType typeOfAny(Object value) {
    for (ValueType type : ANY_TYPES) {
      if (type.kind().jdbcClass() == value.getClass()) {
        return type;
      }
    }
    throw new IllegalArgumentException("Not a value of type ANY: " + value.getClass());
  }

  static void write(WireWriter out, Object value, ValueType type) {
    switch (type.kind()) {
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case TINYINT, SMALLINT, INTEGER, BIGINT, DATETIME, DATE, TIME -> out.writeLong((Long) value);
      case FLOAT -> out.writeLong(Double.doubleToRawLongBits((Double) value));
      case DECIMAL -> {
        out.writeInt(((BigDecimal) value).scale());
        out.writeBytes(((BigDecimal) value).unscaledValue().toByteArray());
      }
      case STRING -> out.writeString((String) value);
      case BYTEA -> out.writeBytes((byte[]) value);
      case ARRAY, STRUCT -> {
        List<?> members = (List<?>) value;
        if (type.kind() == ValueKind.ARRAY) {
          out.writeInt(members.size());
        }
        for (int i = 0; i < members.size(); i++) {
          writeNullable(out, members.get(i), type.member(i));
        }
      }
      case ANY -> {
        if (value instanceof JsonMember member) {
          out.writeByte(JSON_TAG);
          out.writeString(member.json());
        } else {
          ValueType actual = typeOfAny(value);
          out.writeByte(ANY_TYPES.indexOf(actual));
          write(out, value, actual);
        }
      }
    }
  }

  static Object read(WireReader in, ValueType type) throws ProtocolException {
    return switch (type.kind()) {
      case BOOLEAN -> in.readBoolean();
      case TINYINT, SMALLINT, INTEGER, BIGINT, DATETIME, DATE, TIME -> in.readLong();
      case FLOAT -> Double.longBitsToDouble(in.readLong());
      case DECIMAL -> readDecimal(in);
      case STRING -> in.readString();
      case BYTEA -> in.readBytes();
      case ARRAY -> readMembers(in, type, in.readCount());
      case STRUCT -> readMembers(in, type, type.fields().size());
      case ANY -> readAny(in);
    };
  }

  private static BigDecimal readDecimal(WireReader in) throws ProtocolException {
    int scale = in.readInt();
    byte[] unscaled = in.readBytes();
    if (unscaled.length == 0) {
      throw new ProtocolException("a decimal has no digits");
    }
    return new BigDecimal(new BigInteger(unscaled), scale);
  }

  private static List<@Nullable Object> readMembers(WireReader in, ValueType type, int count)
      throws ProtocolException {
    List<@Nullable Object> members = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      members.add(readNullable(in, type.member(i)));
    }
    return members;
  }

  private static Object readAny(WireReader in) throws ProtocolException {
    int number = in.readByte();
    if (number == JSON_TAG) {
      return new JsonMember(in.readString());
    }
    if (number > JSON_TAG) {
      throw new ProtocolException("value tag " + number + " is unknown");
    }
    return read(in, ANY_TYPES.get(number));
  }
}
