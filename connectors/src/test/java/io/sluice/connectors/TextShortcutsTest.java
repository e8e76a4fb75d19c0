package io.sluice.connectors;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.connectors.binding.StreamBinding;
import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.connectors.spi.Message;
import io.sluice.connectors.support.Characters;
import java.io.IOException;
import java.io.StringReader;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The short ways for usual text must agree with the general ones. */
class TextShortcutsTest {
  private static final Pattern NUMERAL =
      Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,9})?");

  private final Fixture fixture = new Fixture();
  private final Random random = new Random(1);

  @Test
  void numbersInTextAreReadAsJavaReadsThem() {
    StreamBinding stream = fixture.memory("f FLOAT, n BIGINT");
    for (int count = 0; count < 3_000; count++) {
      String text =
          pieces(6, "", "-", "+", ".", "e", "E", "0", "7", "42", "922337203", "6854775807", "٣");
      boolean numeral = NUMERAL.matcher(text).matches();
      Double real =
          numeral && Double.isFinite(Double.parseDouble(text)) ? Double.valueOf(text) : null;

      assertThat(
              Decoded.of(stream, "{\"f\":\"%1$s\",\"n\":\"%1$s\"}".formatted(text)).values().get(0))
          .as(text)
          .containsExactly(real, numeral ? whole(text) : null);
    }
  }

  /** A lower-case t takes the general way. */
  @Test
  void usualTimesAreReadAsAllOthersAre() {
    StreamBinding stream = fixture.memory("t DATETIME", "TIME_ZONE=Europe/Berlin");
    int valid = 0;
    for (int count = 0; count < 2_000; count++) {
      String date =
          "%04d-%02d-%02d"
              .formatted(random.nextInt(3) * 1012, random.nextInt(14), random.nextInt(33));
      String time =
          "%02d:%02d:%02d".formatted(random.nextInt(25), random.nextInt(61), random.nextInt(61))
              + pieces(1, "", "", ".", ".5", ".078", ",25", ".123456789", ".1234567890")
              + pieces(1, "", "", "Z", "Z", "+01:00", "ZZ", " PM");
      Decoded usual = Decoded.of(stream, "{\"t\":\"" + date + pieces(1, "T", " ") + time + "\"}");

      assertThat(usual.rows())
          .as(date + " " + time)
          .isEqualTo(Decoded.of(stream, "{\"t\":\"" + date + "t" + time + "\"}").rows());
      valid += 1 - usual.faults().size();
    }
    assertThat(valid).isGreaterThan(300);
  }

  @Test
  void aRepeatedHeaderIsReadAsItIsTheFirstTime() {
    StreamBinding stream = fixture.memory("a STRING, b STRING", "FORMAT=delimited", "HEADER=true");
    BatchDecoder decoder = stream.newDecoder(Decoded.EVERYTHING);
    String header = "";
    for (int count = 0; count < 3_000; count++) {
      if (count % 4 == 0) {
        header =
            pieces(
                1,
                "a,b\n",
                "b, a\r\n",
                "\"a\",\"b\"\n",
                "a,\"b\n",
                ",\n",
                "a\r1\n",
                "c\n",
                "a,b",
                "\n");
      }
      String text =
          header
              + pieces(5, "", "a", "b", "1", ",", ",", " ", "\"", "\n", "\r", "\uFEFF", "\uFFFD");
      Decoded among =
          new Decoded(
              decoder.decode(List.of(new Message(Fixture.bytes(text), List.of()))),
              decoder.fields());
      Decoded alone = Decoded.of(stream, text);

      assertThat(List.of(among.rows(), among.rejections()))
          .as(text)
          .isEqualTo(List.of(alone.rows(), alone.rejections()));
    }
  }

  @Test
  void linesAreTheSameWhereverTheBufferEnds() throws IOException {
    String text = pieces(20_000, "\n", "\r", "\r\n", "a", "a", "bcd", "efghijk");
    Characters characters = new Characters(new StringReader(text));
    List<String> lines = new ArrayList<>();
    for (String line = characters.readLine(9); line != null; line = characters.readLine(9)) {
      lines.add(line);
    }

    assertThat(lines)
        .isEqualTo(
            text.lines().map(line -> line.substring(0, Math.min(10, line.length()))).toList());
  }

  private static Long whole(String numeral) {
    try {
      return new BigDecimal(numeral).longValueExact();
    } catch (ArithmeticException e) {
      return null;
    }
  }

  private String pieces(int count, String... choices) {
    return random
        .ints(count, 0, choices.length)
        .mapToObj(index -> choices[index])
        .collect(Collectors.joining());
  }
}
