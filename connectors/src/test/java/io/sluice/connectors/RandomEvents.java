package io.sluice.connectors;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.CodedOutputStream;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.core.spi.TypeKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Random columns and rows, and their encodings, written without the code under test. */
final class RandomEvents {
  private static final List<DataType> PROTOBUF_SCALARS =
      Types.parse("a BOOLEAN, a BIGINT, a FLOAT, a STRING, a BYTEA, a DATETIME").stream()
          .map(Field::type)
          .toList();
  private static final List<DataType> OTHER_SCALARS =
      Types.parse("a TINYINT, a SMALLINT, a INTEGER, a DECIMAL(25, 4), a DATE, a TIME").stream()
          .map(Field::type)
          .toList();
  private static final int[] LETTERS = "aZ0 ,\"\\\n\té水🔥".codePoints().toArray();

  final List<Field> columns;
  private final Random random;
  private final boolean protobuf;

  RandomEvents(Random random, boolean protobuf) {
    this.random = random;
    this.protobuf = protobuf;
    this.columns = fields(3);
  }

  List<Object> row() {
    return values(columns);
  }

  byte[] encode(List<?> row) throws IOException {
    return protobuf
        ? message(columns, row)
        : new ObjectMapper().writeValueAsBytes(json(DataType.struct(columns), row));
  }

  StreamBinding define() {
    Fixture fixture = new Fixture();
    if (!protobuf) {
      return fixture.stream(columns, "TYPE=memory");
    }
    fixture.createSchema("s", schema());
    return fixture.memory("", "FORMAT=protobuf", "SCHEMAID=s.M");
  }

  String schema() {
    return "syntax = \"proto3\"; import \"google/protobuf/timestamp.proto\"; "
        + proto("M", columns);
  }

  private List<Field> fields(int depth) {
    return IntStream.range(0, 1 + random.nextInt(4))
        .mapToObj(index -> new Field("f" + index, type(depth, true)))
        .toList();
  }

  private DataType type(int depth, boolean mayBeArray) {
    int choice = depth == 0 ? 2 : random.nextInt(4);
    if (choice == 0 && mayBeArray) {
      return DataType.array(type(depth - 1, !protobuf));
    }
    if (choice == 1) {
      return DataType.struct(fields(depth - 1));
    }
    List<DataType> scalars = protobuf || random.nextBoolean() ? PROTOBUF_SCALARS : OTHER_SCALARS;
    return scalars.get(random.nextInt(scalars.size()));
  }

  private List<Object> values(List<Field> fields) {
    return fields.stream()
        .map(field -> value(field.type(), !protobuf || field.type().kind() != TypeKind.ARRAY))
        .toList();
  }

  private Object value(DataType type, boolean mayBeNull) {
    if (mayBeNull && random.nextInt(8) == 0) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> random.nextLong() >> 56;
      case SMALLINT -> random.nextLong() >> 48;
      case INTEGER -> random.nextLong() >> 32;
      case BIGINT -> random.nextLong() >> random.nextInt(64);
      case FLOAT -> Math.scalb(random.nextGaussian(), random.nextInt(-1070, 1020));
      case DECIMAL -> BigDecimal.valueOf(random.nextLong(), type.scale());
      case STRING, ANY -> text();
      case BYTEA -> Bytes.wrap(Fixture.bytes(text()));
      case DATETIME -> random.nextLong(-62_135_596_800_000L, 253_402_300_800_000L);
      case DATE -> random.nextLong(-700_000, 2_900_000);
      case TIME -> random.nextLong(86_400_000);
      case ARRAY ->
          Stream.generate(() -> value(type.element(), !protobuf)).limit(random.nextInt(4)).toList();
      case STRUCT -> values(type.fields());
    };
  }

  private String text() {
    int[] letters =
        random.ints(random.nextInt(6), 0, LETTERS.length).map(i -> LETTERS[i]).toArray();
    return new String(letters, 0, letters.length);
  }

  private Object json(DataType type, Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case BYTEA -> ((Bytes) value).toArray();
      case DATETIME -> random.nextBoolean() ? value : Instant.ofEpochMilli((Long) value).toString();
      case DATE -> LocalDate.ofEpochDay((Long) value).toString();
      case TIME -> LocalTime.ofNanoOfDay((Long) value * 1_000_000).toString();
      case ARRAY -> ((List<?>) value).stream().map(part -> json(type.element(), part)).toList();
      case STRUCT -> {
        Map<String, Object> members = new LinkedHashMap<>(Map.of("extra", List.of(text())));
        for (int i = 0; i < type.fields().size(); i++) {
          Field field = type.fields().get(i);
          members.put(
              random.nextBoolean() ? field.name() : field.name().toUpperCase(Locale.ROOT),
              json(field.type(), ((List<?>) value).get(i)));
        }
        yield members;
      }
      default -> value;
    };
  }

  private static String proto(String name, List<Field> fields) {
    StringBuilder text = new StringBuilder("message " + name + " {\n");
    for (int i = 0; i < fields.size(); i++) {
      boolean repeated = fields.get(i).type().kind() == TypeKind.ARRAY;
      DataType type = repeated ? fields.get(i).type().element() : fields.get(i).type();
      String typeName =
          switch (type.kind()) {
            case BOOLEAN -> "bool";
            case BIGINT -> "sint64";
            case FLOAT -> "double";
            case STRING -> "string";
            case BYTEA -> "bytes";
            case DATETIME -> "google.protobuf.Timestamp";
            default -> name + i;
          };
      text.append(type.kind() == TypeKind.STRUCT ? proto(typeName, type.fields()) : "")
          .append(repeated ? "repeated " : "optional ")
          .append("%s f%d = %d;\n".formatted(typeName, i, i + 1));
    }
    return text + "}\n";
  }

  private static byte[] message(List<Field> fields, List<?> values) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    for (int i = 0; i < fields.size(); i++) {
      if (values.get(i) != null) {
        write(out, i + 1, fields.get(i).type(), values.get(i));
      }
    }
    out.flush();
    return bytes.toByteArray();
  }

  private static void write(CodedOutputStream out, int number, DataType type, Object value)
      throws IOException {
    switch (type.kind()) {
      case BOOLEAN -> out.writeBool(number, (Boolean) value);
      case BIGINT -> out.writeSInt64(number, (Long) value);
      case FLOAT -> out.writeDouble(number, (Double) value);
      case STRING -> out.writeString(number, (String) value);
      case BYTEA -> out.writeByteArray(number, ((Bytes) value).toArray());
      case DATETIME -> {
        Instant instant = Instant.ofEpochMilli((Long) value);
        out.writeMessage(
            number,
            com.google.protobuf.Timestamp.newBuilder()
                .setSeconds(instant.getEpochSecond())
                .setNanos(instant.getNano())
                .build());
      }
      case ARRAY -> {
        for (Object element : (List<?>) value) {
          write(out, number, type.element(), element);
        }
      }
      default -> out.writeByteArray(number, message(type.fields(), (List<?>) value));
    }
  }
}
