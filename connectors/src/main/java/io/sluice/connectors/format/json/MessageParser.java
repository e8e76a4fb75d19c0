package io.sluice.connectors.format.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.ContentReference;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.UTF8StreamJsonParser;
import com.fasterxml.jackson.core.sym.ByteQuadsCanonicalizer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Jackson's parser, made to take message after message, since making one costs about as much as
 * reading a small message. It can also pass over text that it has accepted before.
 *
 * <p>Jackson's public API offers neither, hence the subclass. Jackson still checks every value. As
 * this uses protected members, an upgrade must pass {@code JsonRepetitionTest}.
 */
final class MessageParser extends UTF8StreamJsonParser {
  /** A parser remembers every name that it meets, so it is replaced after this much input. */
  private static final int LIFETIME_BYTES = 1 << 20;

  private static final byte[] NOTHING = {};

  static final class Factory extends JsonFactory {
    private static final long serialVersionUID = 1;

    Factory(JsonFactoryBuilder settings) {
      super(settings);
    }

    MessageParser newParser() {
      return new MessageParser(
          _createContext(ContentReference.redacted(), true),
          _parserFeatures,
          _byteSymbolCanonicalizer.makeChild(_factoryFeatures));
    }
  }

  private long bytesTaken;
  private boolean finished = true;

  private MessageParser(IOContext context, int features, ByteQuadsCanonicalizer names) {
    super(context, features, null, null, names, NOTHING, 0, 0, 0, false);
  }

  /** Only one that was left exactly at the end of a value can take another. */
  boolean canGoOn() {
    return finished && bytesTaken <= LIFETIME_BYTES;
  }

  /** Makes the token at the start of that part of the message the next. */
  void begin(byte[] json, int start, int end) {
    _inputBuffer = json;
    _inputPtr = start;
    _inputEnd = end;
    finished = false;
  }

  /** Ends a value that began at the offset and has been read whole, and tells where it ends. */
  int finish(int start) {
    finished = true;
    bytesTaken += _inputPtr - start;
    _inputBuffer = NOTHING;
    return _inputPtr;
  }

  /** Where in the message the current token ends. */
  int tokenEnd() throws IOException {
    passString();
    return _inputPtr;
  }

  /** The message from the offset up to what has been read. */
  String textFrom(int offset) {
    return new String(_inputBuffer, offset, _inputPtr - offset, StandardCharsets.UTF_8);
  }

  /**
   * The template of a member from the offset on, whose value is the current token and no container.
   */
  MemberTemplate traceUpToValue(int offset) {
    byte[] text = Arrays.copyOfRange(_inputBuffer, offset, tokenStart());
    return new MemberTemplate(
        text, new int[] {text.length, text.length}, _parsingContext.getNestingDepth(), true);
  }

  /**
   * Skips the value that starts with the current token, and gives the template of its member from
   * the offset on, unless that member is longer than {@code mostBytes}.
   */
  @Nullable MemberTemplate skipTracing(int offset, int mostBytes) throws IOException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    IntStream.Builder ends = IntStream.builder();
    int traced = offset;
    int open = 0;
    for (JsonToken token = _currToken; ; token = nextToken()) {
      if (token.isStructStart()) {
        open++;
      } else if (token.isStructEnd()) {
        open--;
      } else if (token.isScalarValue() && tokenEnd() - offset <= mostBytes) {
        text.write(_inputBuffer, traced, tokenStart() - traced);
        ends.add(text.size());
        traced = _inputPtr;
      }
      if (open == 0) {
        break;
      }
    }
    if (_inputPtr - offset > mostBytes) {
      return null;
    }
    text.write(_inputBuffer, traced, _inputPtr - traced);
    return new MemberTemplate(
        text.toByteArray(),
        ends.add(text.size()).build().toArray(),
        _parsingContext.getNestingDepth(),
        false);
  }

  /**
   * Reads the next member of an object if it fits the template, and else nothing. Each value in it
   * is checked as ever. If the member's own value is no container, that becomes the current token.
   */
  boolean take(MemberTemplate template) throws IOException {
    int start = tokenEnd();
    if (template.depth() == _parsingContext.getNestingDepth() && fill(template)) {
      _parsingContext.expectComma();
      return true;
    }
    _inputPtr = start;
    _tokenIncomplete = false;
    return false;
  }

  private boolean fill(MemberTemplate template) throws IOException {
    int[] ends = template.ends();
    int from = 0;
    for (int piece = 0; piece < ends.length - 1; piece++) {
      if (!pass(template, from, ends[piece]) || !readScalar(template.isRead())) {
        return false;
      }
      from = ends[piece];
    }
    return from == ends[ends.length - 1] || pass(template, from, ends[ends.length - 1]);
  }

  /** Passes over a piece of the template, if the message goes on with that and more. */
  private boolean pass(MemberTemplate template, int from, int to) throws IOException {
    int start = tokenEnd();
    _inputPtr = start + to - from;
    return to - from < _inputEnd - start && template.matches(from, to, _inputBuffer, start);
  }

  /** False if what comes next does not begin as a string, number, boolean or null does. */
  private boolean readScalar(boolean needsValue) throws IOException {
    _numTypesValid = NR_UNKNOWN;
    int first = _inputBuffer[_inputPtr++];
    if (first == '"') {
      _tokenIncomplete = true;
      _currToken = JsonToken.VALUE_STRING;
    } else if (isDigit(first)) {
      _currToken = _parseUnsignedNumber(first);
    } else if (first == '-'
        && !needsValue
        && _inputPtr < _inputEnd
        && isDigit(_inputBuffer[_inputPtr])) {
      // Jackson keeps its routine for signed numbers private.
      _currToken = _parseUnsignedNumber(_inputBuffer[_inputPtr++]);
    } else if (first == 't') {
      _matchTrue();
      _currToken = JsonToken.VALUE_TRUE;
    } else if (first == 'f') {
      _matchFalse();
      _currToken = JsonToken.VALUE_FALSE;
    } else if (first == 'n') {
      _matchNull();
      _currToken = JsonToken.VALUE_NULL;
    } else {
      return false;
    }
    return true;
  }

  private void passString() throws IOException {
    if (_tokenIncomplete) {
      _skipString();
    }
  }

  private int tokenStart() {
    return (int) currentTokenLocation().getByteOffset();
  }

  private static boolean isDigit(int character) {
    return character >= '0' && character <= '9';
  }
}
