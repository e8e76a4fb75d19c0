package io.sluice.connectors.client.mqtt;

import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rules for MQTT's topics and filters. */
public final class Topics {
  private static final int LONGEST = 65_535;

  /** The start of a shared subscription. The second is EMQX's. */
  private static final Pattern SHARE = Pattern.compile("\\$share/[^/]+/|\\$queue/");

  private Topics() {}

  /** Whether a message can be published to it. */
  public static boolean isTopic(String topic) {
    return isFilter(topic) && !topic.contains("+") && !topic.contains("#");
  }

  public static boolean isFilter(String filter) {
    String[] levels = filter.split("/", -1);
    for (int i = 0; i < levels.length; i++) {
      String level = levels[i];
      boolean wildcard = level.equals("+") || (level.equals("#") && i == levels.length - 1);
      if (!wildcard && (level.contains("+") || level.contains("#"))) {
        return false;
      }
    }
    return !filter.isEmpty()
        && filter.getBytes(StandardCharsets.UTF_8).length <= LONGEST
        && filter.codePoints().noneMatch(Topics::isForbidden);
  }

  /** Whether a topic can have the letter in MQTT 3 too, where Paho refuses some valid ones. */
  public static boolean suitsEveryVersion(int letter) {
    return letter < 0xFDD0 && !isForbidden(letter);
  }

  public static boolean isShared(String filter) {
    return SHARE.matcher(filter).lookingAt();
  }

  /** Whether some topic matches both. */
  public static boolean overlap(String one, String other) {
    return relate(levels(one), levels(other), true);
  }

  /** Whether every message for the second filter comes for the first as well. */
  public static boolean covers(String wide, String narrow) {
    return share(wide).equals(share(narrow)) && relate(levels(wide), levels(narrow), false);
  }

  /** If {@code mutual}, the wildcards of the second filter count too. */
  private static boolean relate(String[] first, String[] second, boolean mutual) {
    // No wildcard matches a first level such as $SYS.
    if (first[0].startsWith("$") != second[0].startsWith("$")) {
      return false;
    }
    for (int i = 0; i < Math.max(first.length, second.length); i++) {
      String one = i < first.length ? first[i] : null;
      String other = i < second.length ? second[i] : null;
      if ("#".equals(one) || "#".equals(other)) {
        return mutual || "#".equals(one);
      }
      if (one == null
          || other == null
          || !(one.equals(other) || one.equals("+") || (mutual && other.equals("+")))) {
        return false;
      }
    }
    return true;
  }

  private static String share(String filter) {
    Matcher share = SHARE.matcher(filter);
    return share.lookingAt() ? share.group() : "";
  }

  private static String[] levels(String filter) {
    return filter.substring(share(filter).length()).split("/", -1);
  }

  /** Brokers hang up on control characters and on Unicode's non-characters. */
  private static boolean isForbidden(int letter) {
    return Character.isISOControl(letter)
        || Character.getType(letter) == Character.SURROGATE
        || (letter >= 0xFDD0 && letter <= 0xFDEF)
        || (letter & 0xFFFE) == 0xFFFE;
  }
}
