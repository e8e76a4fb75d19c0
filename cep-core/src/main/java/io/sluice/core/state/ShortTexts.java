package io.sluice.core.state;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a table that are short texts, each packed into two longs. Hashing and comparing those
 * takes half the time that strings do, mostly because no stored string has to be fetched.
 */
final class ShortTexts {
  static final int BYTES_PER_SLOT = 2 * Long.BYTES;

  private static final int LONGEST = 15;
  private static final long HIGH_BYTES = 0xFF00FF00FF00FF00L;

  /** Two for each slot. The second is 0 where the slot holds no short text. */
  private long[] words = new long[0];

  /* The text in hand. */
  private long ends;
  private long middle;

  /** The same slots with another hand, for another thread to read. */
  ShortTexts reader() {
    ShortTexts reader = new ShortTexts();
    reader.words = words;
    return reader;
  }

  /** Takes the text in hand, unless it is too long or has a character that needs two bytes. */
  boolean pack(String text) {
    int length = text.length();
    if (length < 4 || length > LONGEST) {
      return length < 4 && packTiny(text);
    }
    // The pieces may overlap, as the length tells how; that saves a loop and its branches.
    long first = four(text, 0);
    long last = four(text, length - 4);
    long second = length > 8 ? four(text, 4) : 0;
    long third = length > 12 ? four(text, 7) >>> Character.SIZE : 0;
    ends = first | last << Byte.SIZE;
    middle = second | third << Byte.SIZE | lengthByte(length);
    return ((first | last | second | third) & HIGH_BYTES) == 0;
  }

  private boolean packTiny(String text) {
    ends = 0;
    for (int i = 0; i < text.length(); i++) {
      ends = ends << Character.SIZE | text.charAt(i);
    }
    middle = lengthByte(text.length());
    return true;
  }

  /** Packs a range of values, each into the slot {@code row - from}. */
  void packAll(@Nullable Object[] values, int from, int to) {
    for (int row = from; row < to; row++) {
      if (values[row] instanceof String text && pack(text)) {
        put(row - from);
      } else {
        clear(row - from);
      }
    }
  }

  /** Takes in hand the text of a slot, if it has one. */
  boolean take(ShortTexts other, int slot) {
    ends = other.words[2 * slot];
    middle = other.words[2 * slot + 1];
    return middle != 0;
  }

  /** Of the text in hand. */
  int hash() {
    return SecretHash.ofPair(ends, middle);
  }

  boolean has(int slot) {
    return words[2 * slot + 1] != 0;
  }

  /** Whether the slot holds the text in hand. */
  boolean isAt(int slot) {
    return words[2 * slot] == ends && words[2 * slot + 1] == middle;
  }

  /** Gives a new slot the text in hand. */
  void put(int slot) {
    words[2 * slot] = ends;
    words[2 * slot + 1] = middle;
  }

  /** The slot's text, or null if it holds none. */
  @Nullable String unpack(int slot) {
    long slotEnds = words[2 * slot];
    long slotMiddle = words[2 * slot + 1];
    int length = (int) (slotMiddle >>> 56) - 1;
    if (length < 0) {
      return null;
    }
    char[] text = new char[length];
    if (length < 4) {
      for (int i = 0; i < length; i++) {
        text[i] = (char) (slotEnds >>> (Character.SIZE * (length - 1 - i)));
      }
    } else {
      spread(slotEnds, text, 0, 4);
      spread(slotMiddle, text, 4, length > 8 ? 4 : 0);
      spread(slotMiddle >>> Byte.SIZE, text, 8, length > 12 ? 3 : 0);
      spread(slotEnds >>> Byte.SIZE, text, length - 4, 4);
    }
    return new String(text);
  }

  private static void spread(long piece, char[] text, int from, int count) {
    for (int i = 0; i < count; i++) {
      text[from + i] = (char) ((piece >>> (Character.SIZE * i)) & 0xFF);
    }
  }

  void clear(int slot) {
    words[2 * slot + 1] = 0;
  }

  void grow(int capacity) {
    words = Arrays.copyOf(words, 2 * capacity);
  }

  private static long four(String text, int from) {
    return text.charAt(from)
        | (long) text.charAt(from + 1) << 16
        | (long) text.charAt(from + 2) << 32
        | (long) text.charAt(from + 3) << 48;
  }

  private static long lengthByte(int length) {
    return (length + 1L) << 56;
  }
}
