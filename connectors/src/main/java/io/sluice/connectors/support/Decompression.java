package io.sluice.connectors.support;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.sluice.connectors.spi.Option;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;

/** How a message or a file is unpacked before its format reads it. */
public enum Decompression {
  NONE,
  GZIP,
  ZLIB,
  ZSTD;

  public static final Option<Decompression> OPTION =
      Option.choice(
          "DECOMPRESSION", Decompression.class, "How each message or file is compressed.");

  /** How many bytes {@link #shownBy} looks at. */
  public static final int SIGNATURE_BYTES = 4;

  private static final Pattern EXTENSION =
      Pattern.compile("\\.(gz|zst)$", Pattern.CASE_INSENSITIVE);

  public static Decompression ofFile(String name) {
    Matcher extension = EXTENSION.matcher(name);
    return !extension.find() ? NONE : extension.group(1).equalsIgnoreCase("gz") ? GZIP : ZSTD;
  }

  /** The name of a file once it is unpacked. */
  public static String unpackedName(String name) {
    return EXTENSION.matcher(name).replaceFirst("");
  }

  /** What the first bytes show. None of the signatures is text. */
  public static Decompression shownBy(byte[] content) {
    String start = HexFormat.of().formatHex(content, 0, Math.min(content.length, SIGNATURE_BYTES));
    if (start.startsWith("1f8b08")) {
      return GZIP;
    }
    if (start.startsWith("7801") || start.startsWith("789c") || start.startsWith("78da")) {
      return ZLIB;
    }
    return start.equals("28b52ffd") ? ZSTD : NONE;
  }

  /** What to tell a user whose content could not be read, if it looks compressed. */
  public static Optional<String> advice(byte[] content) {
    return Optional.of(shownBy(content))
        .filter(shown -> shown != NONE)
        .map(shown -> "looks compressed with %s; set DECOMPRESSION='%<s'".formatted(shown.label()));
  }

  /** The caller closes the result, which closes the argument. */
  public InputStream open(InputStream packed) throws IOException {
    return switch (this) {
      case NONE -> packed;
      case GZIP -> new GZIPInputStream(packed, 8192);
      case ZLIB -> new InflaterInputStream(packed);
      case ZSTD -> new ZstdInputStreamNoFinalizer(packed, RecyclingBufferPool.INSTANCE);
    };
  }

  /**
   * The content, cut off one byte past the limit. An empty message stays empty.
   *
   * @throws SluiceException if the bytes are not of this kind
   */
  public byte[] unpack(byte[] packed, int limit) {
    if (this == NONE || packed.length == 0) {
      return packed;
    }
    try (InputStream content = open(new ByteArrayInputStream(packed))) {
      return content.readNBytes((int) Math.min(limit + 1L, Integer.MAX_VALUE));
    } catch (IOException e) {
      throw Payloads.reject("The message " + explain(e));
    }
  }

  /** Says of some content why unpacking it failed. */
  public String explain(IOException failure) {
    return "cannot be unpacked as %s: %s"
        .formatted(
            label(), failure instanceof EOFException ? "it is cut short" : failure.getMessage());
  }

  private String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
