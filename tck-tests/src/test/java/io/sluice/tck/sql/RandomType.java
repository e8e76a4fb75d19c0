package io.sluice.tck.sql;

import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A random nested type that both JSON and protobuf can carry. A value of an ARRAY or a STRUCT is a
 * list, and bytes are a buffer.
 */
record RandomType(Kind kind, List<RandomType> members) {
  enum Kind {
    BIGINT,
    FLOAT,
    STRING,
    BOOLEAN,
    BYTEA,
    DATETIME,
    STRUCT,
    ARRAY
  }

  private static final List<String> PIECES =
      List.of("a", " ", "\"", "\\", "\n", "\0", "é", "日", "😀", "}", "1");

  static RandomType struct(Random random, int depth, boolean arraysOfArrays) {
    return new RandomType(
        Kind.STRUCT,
        Stream.generate(() -> any(random, depth - 1, true, arraysOfArrays))
            .limit(random.nextInt(2, 6))
            .toList());
  }

  private static RandomType any(
      Random random, int depth, boolean mayBeArray, boolean arraysOfArrays) {
    if (depth == 0 || random.nextBoolean()) {
      return new RandomType(Kind.values()[random.nextInt(6)], List.of());
    }
    return mayBeArray && random.nextBoolean()
        ? new RandomType(
            Kind.ARRAY, List.of(any(random, depth - 1, arraysOfArrays, arraysOfArrays)))
        : struct(random, depth, arraysOfArrays);
  }

  String sql() {
    return switch (kind) {
      case ARRAY -> "ARRAY(" + members.get(0).sql() + ")";
      case STRUCT -> "STRUCT(" + columns() + ")";
      default -> kind.name();
    };
  }

  String columns() {
    return eachMember(i -> "f" + i + " " + members.get(i).sql(), ", ");
  }

  /** Protobuf has no NULL array and no NULL element. */
  Object value(Random random, boolean nullsAnywhere) {
    return switch (kind) {
      case BIGINT -> random.nextLong() >> random.nextInt(2) * random.nextInt(64);
      case FLOAT -> random.nextGaussian() * Math.pow(10, random.nextInt(-300, 300));
      case STRING ->
          random
              .ints(random.nextInt(6), 0, PIECES.size())
              .mapToObj(PIECES::get)
              .collect(Collectors.joining());
      case BOOLEAN -> random.nextBoolean();
      case BYTEA -> {
        byte[] bytes = new byte[random.nextInt(6)];
        random.nextBytes(bytes);
        yield ByteBuffer.wrap(bytes);
      }
      case DATETIME ->
          Instant.ofEpochMilli(random.nextLong(-8_000_000_000_000L, 8_000_000_000_000L));
      case ARRAY ->
          Stream.generate(
                  () ->
                      nullsAnywhere && random.nextInt(6) == 0
                          ? null
                          : members.get(0).value(random, nullsAnywhere))
              .limit(random.nextInt(4))
              .toList();
      case STRUCT ->
          members.stream()
              .map(
                  member ->
                      (nullsAnywhere || member.kind != Kind.ARRAY) && random.nextInt(6) == 0
                          ? null
                          : member.value(random, nullsAnywhere))
              .toList();
    };
  }

  String json(Object value) {
    if (value == null) {
      return "null";
    }
    return switch (kind) {
      case STRING ->
          '"'
              + ((String) value)
                  .replace("\\", "\\\\")
                  .replace("\"", "\\\"")
                  .replace("\n", "\\n")
                  .replace("\0", "\\u0000")
              + '"';
      case BYTEA -> '"' + Base64.getEncoder().encodeToString(bytes(value)) + '"';
      case DATETIME -> "\"" + value + '"';
      case ARRAY ->
          ((List<?>) value)
              .stream().map(members.get(0)::json).collect(Collectors.joining(",", "[", "]"));
      case STRUCT ->
          "{"
              + eachMember(
                  i -> "\"f" + i + "\":" + members.get(i).json(((List<?>) value).get(i)), ",")
              + "}";
      default -> value.toString();
    };
  }

  /** The definition of a STRUCT as a message. */
  String proto(String name) {
    return "message " + name + " { " + eachMember(i -> members.get(i).protoField(i), " ") + " }";
  }

  private String protoField(int index) {
    RandomType item = kind == Kind.ARRAY ? members.get(0) : this;
    String type =
        switch (item.kind) {
          case BIGINT -> "sint64";
          case FLOAT -> "double";
          case STRING -> "string";
          case BOOLEAN -> "bool";
          case BYTEA -> "bytes";
          case DATETIME -> "google.protobuf.Timestamp";
          case STRUCT, ARRAY -> "M" + index;
        };
    return "%s %s %s f%d = %d;"
        .formatted(
            item.kind == Kind.STRUCT ? item.proto(type) : "",
            kind == Kind.ARRAY ? "repeated" : "optional",
            type,
            index,
            index + 1);
  }

  byte[] protobuf(Object struct) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream output = CodedOutputStream.newInstance(bytes);
    for (int i = 0; i < members.size(); i++) {
      members.get(i).write(output, i + 1, ((List<?>) struct).get(i));
    }
    output.flush();
    return bytes.toByteArray();
  }

  private void write(CodedOutputStream output, int number, Object value) throws IOException {
    if (value == null) {
      return;
    }
    switch (kind) {
      case BIGINT -> output.writeSInt64(number, (Long) value);
      case FLOAT -> output.writeDouble(number, (Double) value);
      case STRING -> output.writeString(number, (String) value);
      case BOOLEAN -> output.writeBool(number, (Boolean) value);
      case BYTEA -> output.writeByteArray(number, bytes(value));
      case DATETIME -> {
        Instant instant = (Instant) value;
        output.writeMessage(
            number,
            com.google.protobuf.Timestamp.newBuilder()
                .setSeconds(instant.getEpochSecond())
                .setNanos(instant.getNano())
                .build());
      }
      case STRUCT -> output.writeByteArray(number, protobuf(value));
      case ARRAY -> {
        for (Object element : (List<?>) value) {
          members.get(0).write(output, number, element);
        }
      }
    }
  }

  private static byte[] bytes(Object buffer) {
    ByteBuffer view = ((ByteBuffer) buffer).duplicate();
    byte[] bytes = new byte[view.remaining()];
    view.get(bytes);
    return bytes;
  }

  private String eachMember(IntFunction<String> text, String separator) {
    return IntStream.range(0, members.size()).mapToObj(text).collect(Collectors.joining(separator));
  }
}
