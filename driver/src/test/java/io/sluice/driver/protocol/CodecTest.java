package io.sluice.driver.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.driver.frame.Frame;
import io.sluice.driver.frame.NamedType;
import io.sluice.driver.frame.ValueType;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CodecTest {
  static IntStream seeds() {
    return IntStream.range(0, 60);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aSliceOfAFrameArrivesWithItsValuesAndMarks(int seed) throws Exception {
    Random random = new Random(seed);
    RandomValues values = new RandomValues(random);
    List<NamedType> columns = values.columns(3);
    List<List<Object>> rows =
        IntStream.range(0, random.nextInt(40)).mapToObj(i -> values.row(columns)).toList();
    int from = random.nextInt(rows.size() + 1);
    int to = from + random.nextInt(rows.size() - from + 1);
    Frame sent =
        new Frame(
            from,
            to,
            Frame.of(columns, rows).vectors(),
            values.marks(rows.size()),
            values.marks(rows.size()));
    Reply.Failure failure = new Reply.Failure("53000", "zu langsam ✗");

    Reply.Page page =
        (Reply.Page)
            ReplyCodec.decode(
                bytes(
                    ReplyCodec.encode(
                        new Reply.Page(
                            columns, List.of(sent, sent), true, List.of("w"), 7, true, failure))));

    assertThat(page)
        .isEqualTo(new Reply.Page(columns, page.frames(), true, List.of("w"), 7, true, failure));
    assertThat(page.frames())
        .hasSize(2)
        .allSatisfy(
            frame -> {
              assertThat(rowsOf(frame, columns)).isEqualTo(comparable(rows.subList(from, to)));
              assertThat(frame.removals()).isEqualTo(slice(sent.removals(), from, to));
              assertThat(frame.continuations()).isEqualTo(slice(sent.continuations(), from, to));
            });
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aParameterKeepsItsTypeAndValue(int seed) throws Exception {
    RandomValues values = new RandomValues(new Random(seed));
    ValueType type = values.type(3);
    Object value = values.value(type);

    Call call =
        CallCodec.decode(
            bytes(
                CallCodec.encode(
                    new Call(
                        "c",
                        1,
                        2,
                        5,
                        new Request.Execute("?", List.of(new Argument(type, value)), 3, 4)))));

    Argument arrived = ((Request.Execute) call.request()).arguments().get(0);
    assertThat(call)
        .isEqualTo(new Call("c", 1, 2, 5, new Request.Execute("?", List.of(arrived), 3, 4)));
    assertThat(arrived.type()).isEqualTo(type);
    assertThat(comparable(arrived.value())).isEqualTo(comparable(value));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aMessageThatIsCutShortIsRefused(int seed) {
    Random random = new Random(seed);
    RandomValues values = new RandomValues(random);
    List<NamedType> columns = values.columns(2);
    Frame frame = Frame.of(columns, List.of(values.row(columns), values.row(columns)));
    byte[] message =
        bytes(CallCodec.encode(new Call("c", 1, 2, 5, new Request.Append("s", columns, frame))));

    assertThatThrownBy(
            () -> CallCodec.decode(Arrays.copyOf(message, random.nextInt(message.length))))
        .isInstanceOf(ProtocolException.class);
  }

  @Test
  void theReplyThatOpensAResultMayHaveAllOfItAtItsEnd() throws Exception {
    Reply.Opened bare = new Reply.Opened(List.of(), false, List.of());
    Reply.Opened whole =
        bare.with(new Reply.Page(List.of(), List.of(), false, List.of("w"), 0, true, null));
    for (Reply.Opened opened : List.of(bare, whole)) {
      assertThat(ReplyCodec.decode(bytes(ReplyCodec.encode(opened)))).isEqualTo(opened);
    }
    assertThat(bytes(ReplyCodec.encode(whole))).startsWith(bytes(ReplyCodec.encode(bare)));
  }

  private static List<Object> rowsOf(Frame frame, List<NamedType> columns) {
    return IntStream.range(frame.from(), frame.to())
        .mapToObj(
            row ->
                comparable(
                    IntStream.range(0, columns.size())
                        .mapToObj(
                            i -> frame.vectors().get(i).box(row, columns.get(i).type().kind()))
                        .toList()))
        .toList();
  }

  /** Replaces byte arrays, which are equal only to themselves. */
  private static Object comparable(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(CodecTest::comparable).toList();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }

  private static boolean[] slice(boolean[] marks, int from, int to) {
    return marks == null ? null : Arrays.copyOfRange(marks, from, to);
  }

  private static byte[] bytes(ByteBuffer message) {
    byte[] bytes = new byte[message.remaining()];
    message.get(bytes);
    return bytes;
  }

  @Test
  void whatResumesAResultArrivesAsItWasSent() throws Exception {
    ResumePoint point = new ResumePoint("identity", 7);
    Call call =
        new Call(
            "c",
            1,
            2,
            5,
            new Request.Resume(new Request.Execute("?", List.of(), 3, 4), point, 5, 6, 8),
            new CallContext(false, true, 8, false, true));
    assertThat(CallCodec.decode(bytes(CallCodec.encode(call)))).isEqualTo(call);
    for (Reply reply :
        List.of(
            new Reply.Opened(List.of(), true, List.of(), null, point, true),
            new Reply.Page(List.of(), List.of(), false, List.of(), 0, false, null, 9),
            new Reply.Counts(List.of(1L), List.of(), true),
            new Reply.Forgotten(new Reply.Failure("08006", "gone")))) {
      assertThat(ReplyCodec.decode(bytes(ReplyCodec.encode(reply)))).isEqualTo(reply);
    }
  }
}
