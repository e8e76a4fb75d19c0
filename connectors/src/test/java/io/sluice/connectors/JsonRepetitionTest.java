package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.spi.Message;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * What a decoder has learnt from earlier messages must not show in what it makes of a later one.
 */
class JsonRepetitionTest {
  private static final int STREAMS = 20;
  private static final int MESSAGES = 200;
  private static final String HOLE = "@";

  private static final List<String> NAMES =
      List.of("a", "A", "s", "n", "x", "long_name_of_a_field", "größe", "\\u0061", "q\\\"", "");

  private static final List<String> SCALARS =
      List.of(
          "0",
          "7",
          "-7",
          "-0",
          "123456789012",
          "99999999999999999999",
          "1.5",
          "-2.25e3",
          "1E400",
          "true",
          "false",
          "null",
          "\"\"",
          "\"12\"",
          "\"plain text\"",
          "\"\\\",\\\"a\\\":\"",
          "\"é€😀\"",
          "\"\\u00e9\\n\"");

  private static final List<String> OTHER_VALUES =
      List.of(
          "{}",
          "[1,[2]]",
          "{\"b\":1}",
          " 1",
          "1 ",
          "01",
          "-01",
          "-",
          "-x",
          "+1",
          ".5",
          "1.",
          "1e",
          "-1.e",
          "NaN",
          "-Infinity",
          "tru",
          "truex",
          "nul",
          "falsey",
          "\"\\x\"",
          "\"\\u12\"",
          "\"\t\"",
          "\"",
          "'a'",
          "",
          "/**/1",
          "1".repeat(1001),
          "-" + "1".repeat(1000));

  private static final byte[] DAMAGE =
      "{}[]\",:\\-0et \n\0\303\251\355\377".getBytes(StandardCharsets.ISO_8859_1);

  /** What a decoder may take and Jackson does not: bare values, NaN, and a NUL around the text. */
  private static final Pattern BEYOND_JSON =
      Pattern.compile("^[^{\\[]|^\\[[^{]|NaN|Infinity|\\x00\\z");

  private final Fixture fixture = new Fixture();
  private final Random random = new Random(1);

  @Test
  void aMessageAmongSimilarOnesIsDecodedAsItIsAlone() throws IOException {
    StreamBinding declared = fixture.memory("a BIGINT, s STRING, n FLOAT");
    StreamBinding schemaless = fixture.memory("");
    DecodeRequest fields = DecodeRequest.schemaless(List.of("a", "A", "s"), true, List.of());
    int rejected = 0;
    for (int round = 0; round < STREAMS; round++) {
      StreamBinding stream = round % 2 == 0 ? declared : schemaless;
      DecodeRequest request = round % 2 == 0 ? Decoded.EVERYTHING : fields;
      BatchDecoder decoder = stream.newDecoder(request);
      List<String> shapes = List.of(object(0), object(0));
      for (int count = 0; count < MESSAGES; count++) {
        byte[] payload = message(shapes);
        Decoded among =
            new Decoded(decoder.decode(List.of(new Message(payload, List.of()))), decoder.fields());
        String text = new String(payload, StandardCharsets.UTF_8);
        assertThat(outcome(among))
            .as(text)
            .isEqualTo(outcome(Decoded.ofBytes(stream, request, List.of(payload))));
        if (!BEYOND_JSON.matcher(text).find()) {
          assertThat(among.rejections().isEmpty()).as(text).isEqualTo(isEvents(payload));
        }
        rejected += among.rejections().size();
      }
    }
    assertThat(rejected).isBetween(STREAMS * MESSAGES / 10, STREAMS * MESSAGES / 2);
  }

  @Test
  void aMemberThatFitsAloneIsTooDeepInAnArray() {
    int levels = Fixture.MAX_JSON_NESTING - 1;
    String event = "{\"x\":" + "[".repeat(levels) + "1" + "]".repeat(levels) + ",\"a\":1}";
    Decoded decoded = Decoded.of(fixture.memory("a BIGINT"), event, event, "[" + event + "]");

    assertThat(decoded.rows()).containsExactly("1", "1");
    assertThat(decoded.rejections()).singleElement().asString().contains("--max-json-nesting");
  }

  @Test
  void moreNamesAndLongerValuesThanAreRememberedAreReadAllTheSame() {
    String[] messages =
        IntStream.range(0, 2_000)
            .mapToObj(
                id ->
                    "{\"x\":[%s0],\"k%d\":1,\"a\":%d}"
                        .formatted("1,".repeat(id % 3 * 1_500), id, id))
            .toArray(String[]::new);

    assertThat(Decoded.of(fixture.memory("a BIGINT"), messages).cleanRows())
        .isEqualTo(IntStream.range(0, messages.length).mapToObj(String::valueOf).toList());
  }

  private static List<List<String>> outcome(Decoded decoded) {
    return List.of(decoded.rows(), decoded.faults(), decoded.rejections());
  }

  /** The verdict of a parser as Jackson makes it. */
  private static boolean isEvents(byte[] payload) throws IOException {
    JsonFactory factory =
        JsonFactory.builder().disable(JsonFactory.Feature.CHARSET_DETECTION).build();
    try (JsonParser parser = factory.createParser(payload)) {
      JsonToken first = parser.nextToken();
      if (first == JsonToken.START_ARRAY) {
        while (parser.nextToken() == JsonToken.START_OBJECT) {
          parser.skipChildren();
        }
        return parser.hasToken(JsonToken.END_ARRAY) && parser.nextToken() == null;
      }
      return first == JsonToken.START_OBJECT && parser.skipChildren().nextToken() == null;
    } catch (JsonProcessingException e) {
      return false;
    }
  }

  private byte[] message(List<String> shapes) {
    String shape = shapes.get(random.nextInt(8) == 0 ? 1 : 0);
    String text = random.nextInt(10) == 0 ? "[" + shape + "," + shape + "]" : shape;
    byte[] bytes =
        Fixture.bytes(
            Pattern.compile(HOLE)
                .matcher(text)
                .replaceAll(
                    hole ->
                        Matcher.quoteReplacement(
                            pick(random.nextInt(50) == 0 ? OTHER_VALUES : SCALARS))));
    int place = random.nextInt(bytes.length);
    switch (random.nextInt(12)) {
      case 0 -> bytes = Arrays.copyOf(bytes, place);
      case 1, 2 -> bytes[place] = DAMAGE[random.nextInt(DAMAGE.length)];
      default -> {}
    }
    return bytes;
  }

  private String object(int depth) {
    return Stream.generate(() -> space() + '"' + pick(NAMES) + "\":" + space() + value(depth))
        .limit(random.nextInt(depth == 0 ? 9 : 3))
        .collect(Collectors.joining(",", "{", space() + "}"));
  }

  private String value(int depth) {
    return switch (random.nextInt(depth < 3 ? 6 : 1)) {
      case 1 -> object(depth + 1);
      case 2 ->
          Stream.generate(() -> value(depth + 1) + space())
              .limit(random.nextInt(4))
              .collect(Collectors.joining(",", "[", "]"));
      default -> HOLE;
    };
  }

  private String space() {
    return pick(List.of("", "", "", "", " ", "\r\n  "));
  }

  private String pick(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
