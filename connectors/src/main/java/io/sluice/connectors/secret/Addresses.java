package io.sluice.connectors.secret;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts an address down to its scheme, host and port. Any other part of it may be a secret. */
public final class Addresses {
  public static final String MASK = "******";

  private static final Pattern SCHEME =
      Pattern.compile(
          "(?i)(?:jdbc:[a-z\\d]++:(?:[a-z]++:)?|[a-z][a-z\\d+.-]*+:)//|jdbc:[a-z\\d]++:");
  private static final String HOST = "(?:[\\w.-]++|\\[[\\p{XDigit}:.]++])";
  private static final String PORT = "(?::\\d{1,5}+)";
  private static final Pattern HOSTS = hosts(HOST + PORT + "?+");

  /** With no scheme, only a port tells a host from a path or a token. */
  private static final Pattern BARE_HOSTS = hosts(HOST + PORT);

  /** What cannot be the start of a login, as {@code ann:123} and {@code ab} can. */
  private static final Pattern NO_LOGIN =
      Pattern.compile(
          "(?:\\d++(?:\\.\\d++){3}|\\[.*]|localhost)" + PORT + "?+|[\\w-]++(?:\\.[\\w-]++)++");

  /** Oracle's driver has no slashes before its login. */
  private static final Pattern ORACLE =
      Pattern.compile("(jdbc:oracle:\\w++:)[^@]*+@(?://)?(" + HOST + PORT + "?+)[:/][^@]*+");

  private static final Pattern END_OF_AUTHORITY = Pattern.compile("[/?#;]");

  /** An address among words, less the punctuation after it. */
  private static final Pattern IN_TEXT =
      Pattern.compile("(?i)\\b(?:jdbc:|[a-z][a-z\\d+.-]{0,30}://)[^\\s\"<>]*[^\\s\"<>'.,:;)]");

  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");

  private Addresses() {}

  /** What anyone may see of an address. Of text that is none, that is nothing. */
  public static String mask(String address) {
    Matcher oracle = ORACLE.matcher(address);
    if (oracle.matches()) {
      return oracle.group(1) + MASK + "@" + oracle.group(2) + "/" + MASK;
    }
    Matcher scheme = SCHEME.matcher(address);
    String start = scheme.lookingAt() ? scheme.group() : "";
    if (start.endsWith(":")) {
      return start + MASK;
    }
    Matcher authorityEnd = END_OF_AUTHORITY.matcher(address);
    int end = authorityEnd.find(start.length()) ? authorityEnd.start() : address.length();
    String authority = address.substring(start.length(), end);
    String rest = address.substring(end);
    String hosts = authority.substring(authority.lastIndexOf('@') + 1);
    boolean hasLogin = authority.contains("@");
    // A password with a slash in it ends the authority early.
    if ((rest.contains("@") && !NO_LOGIN.matcher(authority).matches())
        || !(start.isEmpty() ? BARE_HOSTS : HOSTS).matcher(hosts).matches()) {
      return start + MASK;
    }
    return start + (hasLogin ? MASK + "@" : "") + hosts + (rest.matches("/?") ? rest : "/" + MASK);
  }

  /** The text with each address in it masked. */
  public static String maskAll(String text) {
    return IN_TEXT.matcher(text).replaceAll(found -> Matcher.quoteReplacement(mask(found.group())));
  }

  /** The first address in a text, masked. */
  public static Optional<String> firstIn(String text) {
    return IN_TEXT.matcher(text).results().findFirst().map(found -> mask(found.group()));
  }

  private static Pattern hosts(String one) {
    return Pattern.compile(one + "(?:, *+" + one + ")*+");
  }

  /** With its percent escapes undone. One that is malformed stays. */
  public static String decode(String address) {
    return ESCAPES
        .matcher(address)
        .replaceAll(
            run ->
                Matcher.quoteReplacement(URLDecoder.decode(run.group(), StandardCharsets.UTF_8)));
  }
}
