package io.sluice.tck.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.tck.Results;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Struct;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Random values of random types reach JDBC unchanged, also between damaged messages. */
@ResourceLock(Fuzzing.PROCESSOR)
class PayloadPropertyTest {
  private static final int MESSAGES = 30;

  enum Encoding {
    JSON,
    PROTOBUF_DECLARED,
    PROTOBUF_IMPLIED
  }

  @TempDir Path files;

  static Stream<Arguments> cases() {
    return Stream.of(Encoding.values())
        .flatMap(
            encoding ->
                LongStream.range(0, Fuzzing.rounds(5))
                    .mapToObj(seed -> Arguments.of(encoding, seed)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void goodMessagesSurviveAndDamagedOnesOnlyWarn(Encoding encoding, long seed) throws Exception {
    Random random = Fuzzing.random(seed * 3 + encoding.name().length());
    boolean json = encoding == Encoding.JSON;
    RandomType type = RandomType.struct(random, 4, json);
    Path folder = Files.createDirectory(files.resolve("messages"));
    List<Object> sent = new ArrayList<>();
    for (int i = 0; i < MESSAGES; i++) {
      Object value = type.value(random, json);
      byte[] payload =
          json ? type.json(value).getBytes(StandardCharsets.UTF_8) : type.protobuf(value);
      sent.add(value);
      Files.write(folder.resolve("%03d-good".formatted(i)), payload);
      Files.write(folder.resolve("%03d-mutant".formatted(i)), mutate(payload, random));
    }

    try (Database database = new Database(Map.of("filesDir", files))) {
      if (!json) {
        database.run(
            "CREATE PROTOBUF SCHEMA p AS 'syntax = \"proto3\"; import \"google/protobuf/timestamp.proto\"; %s'"
                .formatted(type.proto("Event")));
      }
      database.run(
          "CREATE STREAM s (%s) WITH (TYPE='file', DATASOURCE='messages'%s)"
              .formatted(
                  encoding == Encoding.PROTOBUF_IMPLIED ? "" : type.columns(),
                  json ? "" : ", FORMAT='protobuf', SCHEMAID='p.Event'"));
      ResultSet result = database.query("SELECT STREAM meta(file), * FROM s");
      List<Object> received = new ArrayList<>();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (int column = 0; column < type.members().size(); column++) {
          row.add(plain(result.getObject(column + 2)));
        }
        if (result.getString(1).endsWith("good")) {
          received.add(row);
        }
      }

      assertThat(received).as(type.sql()).isEqualTo(sent);
      assertThat(Results.warnings(result).stream().map(warning -> warning.split(" \\[", 2)[0]))
          .isNotEmpty()
          .allMatch(Messages::isClean)
          .noneMatch(warning -> warning.contains("-good"));
    }
  }

  private static byte[] mutate(byte[] payload, Random random) {
    byte[] mutant = Arrays.copyOf(payload, payload.length + (payload.length == 0 ? 1 : 0));
    int at = random.nextInt(mutant.length);
    switch (random.nextInt(4)) {
      case 0 -> {
        return Arrays.copyOf(mutant, at);
      }
      case 1 -> mutant[at] = (byte) random.nextInt(256);
      case 2 -> mutant[at] = (byte) "{}[]\",:\\-e9".charAt(random.nextInt(11));
      default -> {
        int from = random.nextInt(mutant.length);
        System.arraycopy(mutant, from, mutant, at, mutant.length - Math.max(from, at));
      }
    }
    return mutant;
  }

  private static Object plain(Object value) throws SQLException {
    if (value instanceof Array || value instanceof Struct) {
      List<Object> members = new ArrayList<>();
      for (Object member :
          value instanceof Array array
              ? (Object[]) array.getArray()
              : ((Struct) value).getAttributes()) {
        members.add(plain(member));
      }
      return members;
    }
    if (value instanceof Timestamp timestamp) {
      return timestamp.toInstant();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
