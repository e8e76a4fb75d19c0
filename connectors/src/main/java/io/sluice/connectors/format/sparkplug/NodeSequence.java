package io.sluice.connectors.format.sparkplug;

import io.sluice.core.spi.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * How far one node's messages have been read. Births are sent at QoS 0, so only the numbers and
 * times of the messages around one show that it was missed.
 *
 * @param bdSeq the number of the node's connection
 * @param seq the number of its last message, and {@code time} that message's time
 * @param runStart the time of the last birth or break, which {@code runLength} messages have
 *     followed
 * @param whole whether all its messages have been seen, as they are not if DATASOURCE leaves some
 *     out
 */
record NodeSequence(
    long bdSeq, long seq, long time, long runStart, long runLength, boolean whole, Lapse lapse) {

  /** Stands for a number or a time that a message lacks. */
  static final long ABSENT = -1;

  private static final int SEQ_COUNT = 256;

  /** A message that is further behind has a clock that was set back, as by a reboot. */
  private static final long LONGEST_DELAY_MILLIS = 60_000;

  /** Why the node's earlier births no longer hold. Its code is stored. */
  enum Lapse {
    NONE(
        0,
        "no birth of %s that the stream has read declares it once. DATASOURCE must take in NBIRTH"
            + " and DBIRTH"),
    DIED(1, "the node has died since the last birth of %s that the stream has read"),
    MISSED(
        2,
        "the sequence numbers show that messages were missed, and one may have been a new birth of"
            + " %s");

    private final byte code;
    private final String reason;

    Lapse(int code, String reason) {
      this.code = (byte) code;
      this.reason = reason;
    }

    static Lapse of(byte code) {
      return Arrays.stream(values()).filter(lapse -> lapse.code == code).findAny().orElseThrow();
    }

    String explain(String sender) {
      return reason.formatted(sender);
    }
  }

  static NodeSequence beginning(long bdSeq, SparkplugPayload birth) {
    return new NodeSequence(bdSeq, birth.seq(), birth.time(), birth.time(), 0, true, Lapse.NONE);
  }

  static NodeSequence read(Bytes stored) {
    ByteBuffer in = ByteBuffer.wrap(stored.toArray());
    return new NodeSequence(
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.get() != 0,
        Lapse.of(in.get()));
  }

  Bytes write() {
    ByteBuffer out = ByteBuffer.allocate(5 * Long.BYTES + 2);
    out.putLong(bdSeq).putLong(seq).putLong(time).putLong(runStart).putLong(runLength);

    return Bytes.wrap(out.put((byte) (whole ? 1 : 0)).put(lapse.code).array());
  }

  /** Whether a death is that of the connection before this one, which a broker may publish late. */
  boolean outlives(long deadBdSeq) {
    return deadBdSeq != ABSENT && isNext(deadBdSeq, bdSeq);
  }

  /** Whether the message has been read before, or was overtaken. */
  boolean hasPassed(SparkplugPayload message) {
    return !isNext(seq, message.seq())
        && message.time() != ABSENT
        && message.time() >= time - LONGEST_DELAY_MILLIS
        && message.time() <= time;
  }

  /** While the source is read without a break, only a count that begins anew shows one. */
  boolean mayHaveMissedBirth(SparkplugPayload message, boolean interrupted) {
    return !follows(message) && (interrupted || (whole && message.seq() < seq));
  }

  /** Whether at the node's pace the count may have come round again before the message. */
  boolean mayHaveComeRound(SparkplugPayload message) {
    return stepsAtPaceTo(message) >= SEQ_COUNT / 2;
  }

  NodeSequence after(SparkplugPayload message, boolean isBirth) {
    boolean follows = follows(message);
    boolean runGoesOn = follows && !isBirth;
    return new NodeSequence(
        bdSeq,
        message.seq(),
        message.time(),
        runGoesOn ? runStart : message.time(),
        runGoesOn ? runLength + stepsTo(message) : 0,
        whole && follows,
        lapse);
  }

  NodeSequence lapsed(Lapse cause) {
    return new NodeSequence(bdSeq, seq, time, runStart, runLength, whole, cause);
  }

  /**
   * Whether it is the next message, or the node's pace accounts for just those between. Births
   * would be more. Once the count has passed 0, a birth can hide in it.
   */
  private boolean follows(SparkplugPayload message) {
    return seq == ABSENT
        || isNext(seq, message.seq())
        || (message.seq() > seq && stepsAtPaceTo(message) == stepsTo(message));
  }

  /** ABSENT if the node has shown no pace. */
  private long stepsAtPaceTo(SparkplugPayload message) {
    return runLength > 1 && time > runStart
        ? Math.round((double) (message.time() - time) * runLength / (time - runStart))
        : ABSENT;
  }

  private long stepsTo(SparkplugPayload message) {
    return Math.floorMod(message.seq() - seq, SEQ_COUNT);
  }

  private static boolean isNext(long number, long other) {
    return other != ABSENT && Math.floorMod(other - number, SEQ_COUNT) == 1;
  }
}
