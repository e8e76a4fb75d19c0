package io.sluice.connectors.format.json;

import io.sluice.connectors.spi.Splitter;
import io.sluice.connectors.support.Characters;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a file into its events, whether it is JSON Lines, an array, or objects over several lines.
 * It only follows brackets and leaves the checking to the decoder, because a parser cannot go on
 * after a broken event.
 */
final class JsonSplitter {
  /** How much text before a file's first object is held back, to see if one comes. */
  private static final int MOST_HELD = 16 << 10;

  private record Bare(String text, long line) {}

  private final Splitter.Input input;
  private final Characters text;
  private final int maxMessageSize;
  private final StringBuilder event = new StringBuilder();

  /** The white space that began the current line, and whether anything else has followed it. */
  private int indent;

  private boolean atLineStart = true;

  /** Bare values are events in a file of those. Among objects they are titles or debris. */
  private final List<Bare> held = new ArrayList<>();

  private long heldSize;
  private boolean hasObjects;

  /** The line so far, while it is an array with no object, which may be one bare value. */
  private @Nullable StringBuilder bareArray;

  JsonSplitter(Splitter.Input input, int maxMessageSize) throws IOException {
    this.input = input;
    this.text = new Characters(input.text());
    this.maxMessageSize = maxMessageSize;
  }

  void split() throws IOException, InterruptedException {
    long arrayLine = 0;
    for (int next = peekEvent(); next != Characters.END; next = peekEvent()) {
      long line = text.line();
      boolean inArray = arrayLine > 0;
      event.setLength(0);
      if (next <= ' ' || next == ',') {
        take();
      } else if (next == (inArray ? ']' : '[')) {
        arrayLine = inArray ? 0 : line;
        if (inArray && bareArray != null) {
          holdBareArray(bareArray, line);
        } else {
          bareArray = inArray || hasObjects || !atLineStart ? null : new StringBuilder();
          take();
        }
      } else if (isOpener(next)) {
        hasObjects = true;
        bareArray = null;
        release();
        takeBrackets();
        input.emit(event.toString(), line);
      } else {
        takeOther(inArray);
        held.add(new Bare(event.toString(), line));
        heldSize += event.length();
      }
    }
    release();
    if (arrayLine > 0) {
      input.reject("The file ends inside the array that begins here", "[", arrayLine);
    }
  }

  /**
   * Puts the whole line, such as [1, 2] or [INFO] up, in place of the elements that were held. An
   * array that is empty, or the whole file, stays a list of events.
   */
  private void holdBareArray(StringBuilder whole, long line) throws IOException {
    take();
    int first = held.size();
    while (first > 0 && held.get(first - 1).line() == line) {
      first--;
    }
    List<Bare> elements = held.subList(first, held.size());
    if (elements.isEmpty()) {
      bareArray = null;
      return;
    }
    takeOther(false);
    bareArray = null;
    boolean alone =
        heldSize == elements.stream().mapToLong(bare -> bare.text().length()).sum()
            && !input.isFollowed()
            && whole.toString().strip().endsWith("]");
    while (alone && text.peek() != Characters.END && text.peek() <= ' ') {
      take();
    }
    if (!alone || text.peek() != Characters.END) {
      elements.clear();
      held.add(new Bare(whole.toString(), line));
    }
  }

  private int peekEvent() throws IOException, InterruptedException {
    if (!held.isEmpty()
        && bareArray == null
        && (hasObjects || heldSize > MOST_HELD || (input.isFollowed() && !text.isLineReady()))) {
      release();
    }
    return text.peek();
  }

  private void release() throws InterruptedException {
    for (Bare bare : held) {
      if (hasObjects) {
        input.reject(
            "This is not a JSON object, as the file's events are", bare.text(), bare.line());
      } else {
        input.emit(bare.text(), bare.line());
      }
    }
    held.clear();
  }

  /** Takes a value up to its closing bracket or, if it is broken, up to the next event. */
  private void takeBrackets() throws IOException {
    int firstIndent = indent;
    int last = take();
    boolean spread = text.peek() == '\n';
    int depth = 1;
    while (depth > 0 && text.peek() != Characters.END) {
      if (atLineStart && isOpener(text.peek())) {
        boolean valueMayFollow = last == ':' || last == ',' || last == '[';
        if (!valueMayFollow || (!spread && indent <= firstIndent)) {
          return;
        }
      }
      int next = take();
      if (next == '"') {
        takeRestOfString();
      } else if (isOpener(next)) {
        depth++;
      } else if (next == '}' || next == ']') {
        depth--;
      }
      if (next > ' ') {
        last = next;
      }
    }
  }

  private void takeOther(boolean inArray) throws IOException {
    while (!atEndOfLine() && !(inArray && (text.peek() == ',' || text.peek() == ']'))) {
      if (take() == '"') {
        takeRestOfString();
      }
    }
  }

  private void takeRestOfString() throws IOException {
    while (!atEndOfLine()) {
      int next = take();
      if (next == '"') {
        return;
      }
      if (next == '\\' && !atEndOfLine()) {
        take();
      }
    }
  }

  private boolean atEndOfLine() throws IOException {
    return text.peek() == '\n' || text.peek() == Characters.END;
  }

  private int take() throws IOException {
    int next = text.read();
    if (next == '\n') {
      indent = 0;
      atLineStart = true;
    } else if (next > ' ') {
      atLineStart = false;
    } else if (atLineStart) {
      indent++;
    }
    if (bareArray != null) {
      bareArray =
          next == '\n' || bareArray.length() > maxMessageSize
              ? null
              : bareArray.append((char) next);
    }
    if (event.length() <= maxMessageSize) {
      event.append((char) next);
    }
    return next;
  }

  private static boolean isOpener(int character) {
    return character == '{' || character == '[';
  }
}
