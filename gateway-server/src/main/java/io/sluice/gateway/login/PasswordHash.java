package io.sluice.gateway.login;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.security.spec.KeySpec;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** A salted PBKDF2 hash, which keeps its own cost so that the cost of new ones can rise. */
public record PasswordHash(int iterations, String salt, String hash) {
  /** A few tenths of a second. */
  public static final int ITERATIONS = 210_000;

  private static final int SALT_BYTES = 16;
  private static final int HASH_BITS = 256;
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final Pattern FORM =
      Pattern.compile("pbkdf2-sha512\\$([1-9]\\d{0,7})\\$([\\w-]{22})\\$([\\w-]{43})");

  public static PasswordHash of(String password, int iterations) {
    String salt = newSalt();
    return new PasswordHash(iterations, salt, derive(password, salt, iterations));
  }

  static Optional<PasswordHash> parse(String text) {
    Matcher parts = FORM.matcher(text);
    return parts.matches()
        ? Optional.of(
            new PasswordHash(Integer.parseInt(parts.group(1)), parts.group(2), parts.group(3)))
        : Optional.empty();
  }

  boolean matches(String password) {
    return MessageDigest.isEqual(
        derive(password, salt, iterations).getBytes(StandardCharsets.US_ASCII),
        hash.getBytes(StandardCharsets.US_ASCII));
  }

  /** Takes as long as this one to check, and no password matches it. */
  PasswordHash decoy() {
    return new PasswordHash(iterations, salt, "");
  }

  /** As the users file holds it. */
  String encoded() {
    return "pbkdf2-sha512$" + iterations + "$" + salt + "$" + hash;
  }

  private static String newSalt() {
    byte[] salt = new byte[SALT_BYTES];
    RANDOM.nextBytes(salt);
    return encode(salt);
  }

  private static String derive(String password, String salt, int iterations) {
    KeySpec input =
        new PBEKeySpec(
            password.toCharArray(), Base64.getUrlDecoder().decode(salt), iterations, HASH_BITS);
    try {
      return encode(
          SecretKeyFactory.getInstance("PBKDF2WithHmacSHA512").generateSecret(input).getEncoded());
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JDK has PBKDF2", e);
    }
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
