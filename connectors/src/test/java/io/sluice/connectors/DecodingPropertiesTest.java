package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.core.batch.FieldSelection;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DecodingPropertiesTest {
  private static final int SEEDS = 40;
  private static final byte[] SIGNS = Fixture.bytes("{}[]\",:\\.eE-09 \n;");

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void randomValuesOfRandomTypesSurvive(boolean protobuf) throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      RandomEvents events = new RandomEvents(new Random(seed * 7919L), protobuf);
      List<List<Object>> rows = Stream.generate(events::row).limit(20).toList();
      List<byte[]> payloads = new ArrayList<>();
      for (List<Object> row : rows) {
        payloads.add(events.encode(row));
      }
      StreamBinding stream = events.define();
      Decoded decoded = Decoded.ofBytes(stream, Decoded.EVERYTHING, payloads);

      assertThat(stream.columns()).as("seed %d", seed).isEqualTo(events.columns);
      assertThat(decoded.cleanRows()).hasSameSizeAs(rows);
      assertThat(decoded.values()).as("seed %d", seed).isEqualTo(rows);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aMutatedPayloadHarmsOnlyItself(boolean protobuf) throws IOException {
    for (int seed = 0; seed < SEEDS; seed++) {
      Random random = new Random(seed * 7919L);
      RandomEvents events = new RandomEvents(random, protobuf);
      checkMutations(events.define(), events.encode(events.row()), random);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"FORMAT=delimited", "FORMAT=delimited HEADER=true", "FORMAT=json"})
  void aMutatedTextHarmsOnlyItself(String options) {
    String text =
        options.contains("json")
            ? "[{\"a\":\"水\\n\",\"n\":12e3,\"x\":{\"k\":[-2.5]},\"t\":\"2024-01-02 03:04\"},{}]"
            : "a,n,x,t\r\n\"水,\"\"\n\",12,-2.5e3,2024-01-02 03:04\n";
    for (String columns : List.of("", "a STRING, n BIGINT, x FLOAT, t DATETIME")) {
      StreamBinding stream = new Fixture().memory(columns, options.split(" "));
      for (int seed = 0; seed < SEEDS; seed++) {
        checkMutations(stream, Fixture.bytes(text), new Random(seed * 7919L));
      }
    }
  }

  @Test
  void anyBytesAreABinaryValue() {
    Random random = new Random(1);
    StreamBinding stream = new Fixture().memory("", "FORMAT=binary");
    List<byte[]> payloads = Stream.generate(() -> mutate(SIGNS, random)).limit(200).toList();

    assertThat(Decoded.ofBytes(stream, Decoded.EVERYTHING, payloads).cleanRows())
        .isEqualTo(payloads.stream().map(HexFormat.of()::formatHex).toList());
  }

  /** Also checks that a message's fate and a field's value are the same whatever else is read. */
  private static void checkMutations(StreamBinding stream, byte[] good, Random random) {
    List<String> names = List.of("a", "n", "x", "col1");
    DecodeRequest all = new DecodeRequest(FieldSelection.ALL, names, true, List.of());
    List<List<Object>> goodRows = Decoded.ofBytes(stream, all, List.of(good)).values();
    assertThat(goodRows).isNotEmpty();
    for (int i = 0; i < 25; i++) {
      List<byte[]> payloads = List.of(good, mutate(good, random), good);
      String shown = HexFormat.of().formatHex(payloads.get(1));
      Decoded whole = Decoded.ofBytes(stream, all, payloads);
      List<List<Object>> rows = whole.values();

      assertThat(rows.subList(0, goodRows.size())).as(shown).isEqualTo(goodRows);
      assertThat(rows.subList(rows.size() - goodRows.size(), rows.size())).isEqualTo(goodRows);
      assertThat(whole.rejections()).as(shown).noneMatch(reason -> reason.contains("Exception"));

      int column = random.nextInt(stream.isSchemaless() ? names.size() : stream.columns().size());
      DecodeRequest one =
          new DecodeRequest(
              FieldSelection.of(List.of(column)),
              stream.isSchemaless() ? List.of(names.get(column)) : List.of(),
              false,
              List.of());
      Decoded part = Decoded.ofBytes(stream, one, payloads);
      int position = stream.isSchemaless() ? 0 : column;
      assertThat(part.rejections()).as(shown).hasSameSizeAs(whole.rejections());
      assertThat(part.values().stream().map(row -> row.get(position)).toList())
          .as(shown)
          .isEqualTo(rows.stream().map(row -> row.get(column)).toList());
    }
  }

  private static byte[] mutate(byte[] payload, Random random) {
    ByteArrayOutputStream mutated = new ByteArrayOutputStream();
    int at = random.nextInt(payload.length + 1);
    mutated.write(payload, 0, at);
    for (int added = random.nextInt(3); added > 0; added--) {
      mutated.write(
          random.nextBoolean() ? random.nextInt(256) : SIGNS[random.nextInt(SIGNS.length)]);
    }
    int resume =
        random.nextInt(8) == 0 ? payload.length : Math.min(payload.length, at + random.nextInt(3));
    mutated.write(payload, resume, payload.length - resume);
    return mutated.toByteArray();
  }
}
