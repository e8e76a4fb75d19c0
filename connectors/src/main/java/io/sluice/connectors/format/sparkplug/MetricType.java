package io.sluice.connectors.format.sparkplug;

import io.sluice.connectors.support.Payloads;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The data types of Sparkplug B, in the order of their numbers. */
enum MetricType {
  UNKNOWN("Unknown"),
  INT8("Int8"),
  INT16("Int16"),
  INT32("Int32"),
  INT64("Int64"),
  UINT8("UInt8"),
  UINT16("UInt16"),
  UINT32("UInt32"),
  UINT64("UInt64"),
  FLOAT("Float"),
  DOUBLE("Double"),
  BOOLEAN("Boolean"),
  STRING("String"),
  DATETIME("DateTime"),
  TEXT("Text"),
  UUID("UUID"),
  DATASET("DataSet"),
  BYTES("Bytes"),
  FILE("File"),
  TEMPLATE("Template"),
  PROPERTYSET("PropertySet"),
  PROPERTYSETLIST("PropertySetList"),
  INT8_ARRAY("Int8Array"),
  INT16_ARRAY("Int16Array"),
  INT32_ARRAY("Int32Array"),
  INT64_ARRAY("Int64Array"),
  UINT8_ARRAY("UInt8Array"),
  UINT16_ARRAY("UInt16Array"),
  UINT32_ARRAY("UInt32Array"),
  UINT64_ARRAY("UInt64Array"),
  FLOAT_ARRAY("FloatArray"),
  DOUBLE_ARRAY("DoubleArray"),
  BOOLEAN_ARRAY("BooleanArray"),
  STRING_ARRAY("StringArray"),
  DATETIME_ARRAY("DateTimeArray");

  private static final List<MetricType> BY_NUMBER = List.of(values());

  private static final int MOST_ELEMENTS = 1_000_000;

  private final String label;

  MetricType(String label) {
    this.label = label;
  }

  static MetricType of(int number) {
    return number >= 0 && number < BY_NUMBER.size() ? BY_NUMBER.get(number) : UNKNOWN;
  }

  int number() {
    return BY_NUMBER.indexOf(this);
  }

  /** As the specification spells it. */
  String label() {
    return label;
  }

  /**
   * The value that one from the wire stands for. Integers of every type travel unsigned.
   *
   * @throws SluiceException if an array is cut off or too long
   */
  Object read(Object sent) {
    if (sent instanceof Long bits) {
      return readInteger(bits);
    }
    if (sent instanceof byte[] packed && compareTo(INT8_ARRAY) >= 0) {
      try {
        return readArray(ByteBuffer.wrap(packed).order(ByteOrder.LITTLE_ENDIAN));
      } catch (BufferUnderflowException e) {
        throw Payloads.reject(packed.length + " bytes are no whole " + label);
      }
    }
    return sent;
  }

  private Object readInteger(long bits) {
    return switch (this) {
      case INT8 -> (long) (byte) bits;
      case INT16 -> (long) (short) bits;
      case INT32 -> (long) (int) bits;
      case UINT8 -> bits & 0xFF;
      case UINT16 -> bits & 0xFFFF;
      case UINT32 -> bits & 0xFFFF_FFFFL;
      case UINT64 -> bits < 0 ? new BigInteger(Long.toUnsignedString(bits)) : (Object) bits;
      case BOOLEAN -> bits != 0;
      case DATETIME -> Instant.ofEpochMilli(bits);
      default -> bits;
    };
  }

  private List<Object> readArray(ByteBuffer packed) {
    List<Object> elements = new ArrayList<>();
    if (this == BOOLEAN_ARRAY) {
      long count = Integer.toUnsignedLong(packed.getInt());
      while (elements.size() < count) {
        byte flags = packed.get();
        for (int bit = Byte.SIZE - 1; bit >= 0 && elements.size() < count; bit--) {
          add(elements, ((flags >> bit) & 1) == 1);
        }
      }
    } else {
      while (packed.hasRemaining()) {
        add(elements, readElement(packed));
      }
    }
    return elements;
  }

  private static void add(List<Object> elements, Object element) {
    if (elements.size() == MOST_ELEMENTS) {
      throw Payloads.reject("an array may have at most " + MOST_ELEMENTS + " elements");
    }
    elements.add(element);
  }

  private Object readElement(ByteBuffer packed) {
    return switch (this) {
      case INT8_ARRAY -> INT8.readInteger(packed.get());
      case INT16_ARRAY -> INT16.readInteger(packed.getShort());
      case INT32_ARRAY -> INT32.readInteger(packed.getInt());
      case INT64_ARRAY -> INT64.readInteger(packed.getLong());
      case UINT8_ARRAY -> UINT8.readInteger(packed.get());
      case UINT16_ARRAY -> UINT16.readInteger(packed.getShort());
      case UINT32_ARRAY -> UINT32.readInteger(packed.getInt());
      case UINT64_ARRAY -> UINT64.readInteger(packed.getLong());
      case DATETIME_ARRAY -> DATETIME.readInteger(packed.getLong());
      case FLOAT_ARRAY -> (Object) packed.getFloat();
      case DOUBLE_ARRAY -> (Object) packed.getDouble();
      default -> readTerminated(packed);
    };
  }

  private static String readTerminated(ByteBuffer packed) {
    int start = packed.position();
    int length = 0;
    while (packed.get() != 0) {
      length++;
    }
    return StandardCharsets.UTF_8.decode(packed.slice(start, length)).toString();
  }
}
