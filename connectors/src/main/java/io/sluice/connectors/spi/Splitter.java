package io.sluice.connectors.spi;

import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;

/** Cuts a file into messages, each of which the format's {@link Decoder} can read alone. */
@FunctionalInterface
public interface Splitter {
  /**
   * Reads the file to its end, holding little more than one message at a time.
   *
   * @throws SluiceException when none of the file can be read, which fails the source
   */
  void split(Input input) throws IOException, InterruptedException;

  /** One file, to be read as either bytes or text. Reading may wait for the file to grow. */
  interface Input {
    InputStream bytes();

    /** In the stream's encoding, without a byte order mark. */
    Reader text() throws IOException;

    /** Gives a message that starts on the given line of what was read, counting from 1. */
    void emit(byte[] payload, long line) throws InterruptedException;

    /** Gives text that came from {@link #text()} as a message in UTF-8. */
    void emit(String payload, long line) throws InterruptedException;

    void reject(String reason, String text, long line) throws InterruptedException;

    /** Whether reading may wait, so that a splitter must not look further ahead than it has to. */
    default boolean isFollowed() {
      return false;
    }

    /** Counts a row that gives no message, such as a comment, towards the position in the file. */
    default void skip() {}
  }
}
