package io.sluice.driver.frame;

import java.net.ProtocolException;
import java.util.List;

/** Encodes types. */
public final class TypeCodec {
  private static final List<ValueKind> KINDS = List.of(ValueKind.values());

  /** Keeps the decoders, which recurse by type, within the stack. */
  private static final int MAX_DEPTH = 500;

  private TypeCodec() {}

  public static void writeColumns(WireWriter out, List<NamedType> columns) {
    out.writeList(
        columns,
        column -> {
          out.writeString(column.name());
          write(out, column.type());
        });
  }

  public static void write(WireWriter out, ValueType type) {
    out.writeByte(KINDS.indexOf(type.kind()));
    if (type.kind() == ValueKind.DECIMAL) {
      out.writeInt(type.precision());
      out.writeInt(type.scale());
    } else if (type.kind() == ValueKind.ARRAY) {
      write(out, type.member(0));
    } else if (type.kind() == ValueKind.STRUCT) {
      writeColumns(out, type.fields());
    }
  }

  public static List<NamedType> readColumns(WireReader in) throws ProtocolException {
    return readFields(in, 0);
  }

  public static ValueType read(WireReader in) throws ProtocolException {
    return read(in, 0);
  }

  private static List<NamedType> readFields(WireReader in, int depth) throws ProtocolException {
    return in.readList(() -> new NamedType(in.readString(), read(in, depth)));
  }

  private static ValueType read(WireReader in, int depth) throws ProtocolException {
    int number = in.readByte();
    if (number >= KINDS.size()) {
      throw new ProtocolException("type " + number + " is unknown");
    }
    if (depth > MAX_DEPTH) {
      throw new ProtocolException("a type is nested more than " + MAX_DEPTH + " deep");
    }
    ValueKind kind = KINDS.get(number);
    return switch (kind) {
      case DECIMAL -> ValueType.decimal(in.readInt(), in.readInt());
      case ARRAY -> ValueType.array(read(in, depth + 1));
      case STRUCT -> ValueType.struct(readFields(in, depth + 1));
      default -> ValueType.of(kind);
    };
  }
}
