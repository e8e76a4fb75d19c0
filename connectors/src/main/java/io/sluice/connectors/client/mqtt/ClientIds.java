package io.sluice.connectors.client.mqtt;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Keeps client ids apart, since a broker drops the older of two clients that share one. */
public final class ClientIds {
  /** With 16 digits, within the 23 characters that MQTT 3.1 allows. */
  private static final String PREFIX = "sluice";

  private static final Set<String> IN_USE = ConcurrentHashMap.newKeySet();

  private ClientIds() {}

  /** The wanted id if it is free, else that id with a number; with none wanted, a random one. */
  public static String take(Optional<String> wanted) {
    String base = wanted.orElseGet(() -> PREFIX + digits(UUID.randomUUID()));
    String id = base;
    for (int number = 2; !IN_USE.add(id); number++) {
      id = base + "-" + number;
    }
    return id;
  }

  public static void release(String id) {
    IN_USE.remove(id);
  }

  /** The id of a journalled stream. Another filter gets another, and so a session of its own. */
  public static String stable(Optional<String> wanted, String identity, String filter) {
    byte[] name = (identity + "\0" + filter).getBytes(StandardCharsets.UTF_8);
    return prefix(wanted) + digits(UUID.nameUUIDFromBytes(name));
  }

  /** Whether it is a stable or a random id that goes with the wanted one. */
  public static boolean isGenerated(String id, Optional<String> wanted) {
    return id.matches(Pattern.quote(prefix(wanted)) + "\\p{XDigit}{16}");
  }

  private static String prefix(Optional<String> wanted) {
    return wanted.map(id -> id + "-").orElse(PREFIX);
  }

  private static String digits(UUID id) {
    return HexFormat.of().toHexDigits(id.getLeastSignificantBits());
  }
}
