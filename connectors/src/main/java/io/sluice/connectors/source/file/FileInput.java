package io.sluice.connectors.source.file;

import io.sluice.connectors.spi.Message;
import io.sluice.connectors.spi.SourceListener;
import io.sluice.connectors.spi.Splitter;
import io.sluice.connectors.support.Decompression;
import io.sluice.connectors.support.Payloads;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** One open file, between its splitter and the listener. */
record FileInput(
    String name, InputStream bytes, boolean isFollowed, TextOptions options, Receiver receiver)
    implements Splitter.Input {
  /** Takes each message of a file, with the reason if it is rejected. */
  @FunctionalInterface
  interface Receiver {
    void take(Message message, Optional<String> rejection) throws InterruptedException;

    default void skip() {}

    static Receiver of(SourceListener listener) {
      return (message, rejection) -> {
        if (rejection.isPresent()) {
          listener.onRejected(rejection.get(), message);
        } else {
          listener.onMessage(message);
        }
      };
    }
  }

  /** Stands for bytes that are not text. Half of a pair, so that no real text has it alone. */
  private static final String NOT_TEXT = String.valueOf(Character.MIN_LOW_SURROGATE);

  private static final int BYTE_ORDER_MARK = 0xFEFF;

  @Override
  public Reader text() throws IOException {
    BufferedReader reader =
        new BufferedReader(
            new InputStreamReader(
                refuseCompressed(bytes),
                options
                    .encoding()
                    .newDecoder()
                    .onMalformedInput(CodingErrorAction.REPLACE)
                    .onUnmappableCharacter(CodingErrorAction.REPLACE)
                    .replaceWith(NOT_TEXT)));
    reader.mark(2);
    int first = reader.read();
    if (first == Character.MIN_LOW_SURROGATE && reader.read() == first) {
      throw Payloads.reject("line 1: " + wrongEncoding());
    }
    if (first != BYTE_ORDER_MARK) {
      reader.reset();
    }
    skipLines(reader);
    return reader;
  }

  @Override
  public void emit(byte[] payload, long line) throws InterruptedException {
    receiver.take(message(payload, line), Optional.empty());
  }

  @Override
  public void emit(String text, long line) throws InterruptedException {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == 0) {
      end--;
    }
    String payload = text.substring(0, end);
    if (payload.indexOf(0) >= 0
        || (payload.contains(NOT_TEXT)
            && !StandardCharsets.UTF_8.newEncoder().canEncode(payload))) {
      reject(wrongEncoding(), payload, line);
    } else {
      emit(payload.getBytes(StandardCharsets.UTF_8), line + options.ignoredLines());
    }
  }

  @Override
  public void reject(String reason, String text, long line) throws InterruptedException {
    receiver.take(
        message(text.getBytes(StandardCharsets.UTF_8), line + options.ignoredLines()),
        Optional.of(reason));
  }

  @Override
  public void skip() {
    receiver.skip();
  }

  private InputStream refuseCompressed(InputStream content) throws IOException {
    InputStream peeking = new BufferedInputStream(content);
    peeking.mark(Decompression.SIGNATURE_BYTES);
    // One read, as a file that is followed may not have that much yet.
    byte[] start = new byte[Decompression.SIGNATURE_BYTES];
    Optional<String> advice =
        Decompression.advice(Arrays.copyOf(start, Math.max(0, peeking.read(start))));
    if (advice.isPresent() && options.encoding().equals(StandardCharsets.UTF_8)) {
      throw Payloads.reject("the file " + advice.get());
    }
    peeking.reset();
    return peeking;
  }

  private void skipLines(Reader reader) throws IOException {
    for (long skipped = 0; skipped < options.ignoredLines(); ) {
      int next = reader.read();
      if (next < 0) {
        return;
      }
      if (next == '\r') {
        reader.mark(1);
        if (reader.read() != '\n') {
          reader.reset();
        }
      }
      if (next == '\r' || next == '\n') {
        skipped++;
      }
    }
  }

  private Message message(byte[] payload, long line) {
    return new Message(payload, List.of(name, line));
  }

  private String wrongEncoding() {
    return "This is not text in %s; save the file as that, or set ENCODING, as in 'windows-1252' or 'UTF-16'"
        .formatted(options.encoding());
  }
}
