package io.sluice.driver.frame;

import static java.util.Objects.requireNonNull;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Encodes a frame: its size and marks, then each column's null marks and values. */
public final class FrameCodec {
  private static final int SHORT_OBJECT_BYTES = 24;
  private static final int LARGEST_GUESS = 2 << 20;

  private FrameCodec() {}

  public static void write(WireWriter out, Frame frame, List<NamedType> columns) {
    out.writeInt(frame.size());
    writeMarks(out, frame.removals(), frame);
    writeMarks(out, frame.continuations(), frame);
    for (int column = 0; column < columns.size(); column++) {
      ColumnVector vector = frame.vectors().get(column);
      ValueType type = columns.get(column).type();
      writeMarks(out, vector.nulls(), frame);
      if (type.kind().isStoredAsLong()) {
        out.writeLongs(vector.longs(), frame.from(), frame.size());
      } else if (type.kind() == ValueKind.FLOAT) {
        out.writeDoubles(vector.doubles(), frame.from(), frame.size());
      } else if (type.kind() == ValueKind.STRING) {
        writeStrings(out, vector, frame);
      } else {
        for (int row = frame.from(); row < frame.to(); row++) {
          if (!vector.isNull(row)) {
            ValueCodec.write(out, requireNonNull(vector.objects()[row]), type);
          }
        }
      }
    }
  }

  public static Frame read(WireReader in, List<NamedType> columns) throws ProtocolException {
    int size = in.readInt();
    if (size < 0) {
      throw new ProtocolException("a frame has a negative size");
    }
    boolean[] removals = readMarks(in, size);
    boolean[] continuations = readMarks(in, size);
    List<ColumnVector> vectors = new ArrayList<>(columns.size());
    for (NamedType column : columns) {
      vectors.add(readVector(in, column.type(), size));
    }
    return new Frame(0, size, vectors, removals, continuations);
  }

  private static ColumnVector readVector(WireReader in, ValueType type, int size)
      throws ProtocolException {
    boolean[] nulls = readMarks(in, size);
    if (type.kind().isStoredAsLong()) {
      return ColumnVector.ofLongs(in.readLongs(size), nulls);
    }
    if (type.kind() == ValueKind.FLOAT) {
      return ColumnVector.ofDoubles(in.readDoubles(size), nulls);
    }
    if (nulls == null) {
      in.require(size);
    }
    @Nullable Object[] values = new Object[size];
    boolean strings = type.kind() == ValueKind.STRING;
    for (int row = 0; row < size; row++) {
      if (nulls == null || !nulls[row]) {
        values[row] = strings ? in.readString() : ValueCodec.read(in, type);
      }
    }
    return ColumnVector.ofObjects(values, nulls);
  }

  private static void writeStrings(WireWriter out, ColumnVector vector, Frame frame) {
    @Nullable Object[] values = vector.objects();
    for (int row = frame.from(); row < frame.to(); row++) {
      if (!vector.isNull(row)) {
        out.writeString((String) requireNonNull(values[row]));
      }
    }
  }

  /** About the bytes that the frames take, if their strings and other objects are short. */
  public static int guessSize(List<Frame> frames) {
    long bytes = 0;
    for (Frame frame : frames) {
      for (ColumnVector vector : frame.vectors()) {
        bytes +=
            (long) frame.size()
                * (vector.objects().length > 0 ? SHORT_OBJECT_BYTES : Long.BYTES + 1);
      }
    }
    return (int) Math.min(bytes, LARGEST_GUESS);
  }

  private static void writeMarks(WireWriter out, boolean @Nullable [] marks, Frame frame) {
    out.writeBoolean(marks != null);
    if (marks != null) {
      for (int row = frame.from(); row < frame.to(); row++) {
        out.writeBoolean(marks[row]);
      }
    }
  }

  private static boolean @Nullable [] readMarks(WireReader in, int size) throws ProtocolException {
    if (!in.readBoolean()) {
      return null;
    }
    ByteBuffer bytes = in.require(size);
    boolean[] marks = new boolean[size];
    for (int row = 0; row < size; row++) {
      marks[row] = bytes.get() != 0;
    }
    return marks;
  }
}
