package io.sluice.gateway.login;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.hash.HashCode;
import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.sluice.engine.api.Caller;
import java.nio.charset.StandardCharsets;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks HTTP Basic logins. The slow hash is paid once for a password, on one thread that does
 * nothing else, so wrong passwords delay no client that has logged in.
 */
public final class Logins implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Logins.class);
  private static final String SCHEME = "Basic ";
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final int MAX_REMEMBERED = 10_000;
  private static final long LOG_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(1);

  /**
   * The address is part of it, or else anyone could try passwords at the speed of the cache.
   *
   * @param login a keyed digest of the name and password
   * @param stored changes with the password, so that the old one stops working at once
   */
  private record Attempt(String address, HashCode login, PasswordHash stored) {}

  private final UserDirectory directory;
  private final HashFunction digest = Hashing.hmacSha256(randomKey());
  private final Cache<Attempt, CompletableFuture<Boolean>> checked =
      Caffeine.newBuilder().maximumSize(MAX_REMEMBERED).executor(Runnable::run).build();
  private final FairQueue hashing = new FairQueue();
  private final AtomicLong refused = new AtomicLong();
  private long loggedAt = System.nanoTime() - LOG_PAUSE_NANOS;

  public Logins(UserDirectory directory) {
    this.directory = directory;
  }

  public boolean areRequired() {
    return directory.current().isPresent();
  }

  /** Answers without making the caller wait, and at once for a login that it has seen. */
  public CompletableFuture<LoginResult> check(@Nullable String authorization, String address) {
    Map<String, User> users = directory.current().orElse(null);
    if (users == null) {
      return CompletableFuture.completedFuture(new LoginResult.Admitted(Caller.ANONYMOUS));
    }
    String login = decode(authorization);
    String[] parts = login.split(":", 2);
    if (parts.length < 2) {
      return CompletableFuture.completedFuture(LoginResult.Refused.NO_LOGIN);
    }
    User user = users.get(parts[0]);
    if (users.isEmpty()) {
      return CompletableFuture.completedFuture(refuse(null, address));
    }
    // An unknown name takes as long to refuse as a wrong password.
    PasswordHash stored =
        user == null ? users.values().iterator().next().password().decoy() : user.password();
    Attempt attempt =
        new Attempt(address, digest.hashString(login, StandardCharsets.UTF_8), stored);
    CompletableFuture<Boolean> matches = checked.get(attempt, key -> startCheck(key, parts[1]));
    if (matches == null) {
      return CompletableFuture.completedFuture(LoginResult.Refused.BUSY);
    }
    return matches.thenApply(
        right ->
            right && user != null
                ? new LoginResult.Admitted(new Caller(user.name(), user.role()))
                : refuse(user, address));
  }

  /** The requests that had a wrong name or password. */
  public long refusedCount() {
    return refused.get();
  }

  @Override
  public void close() {
    hashing.close();
  }

  private @Nullable CompletableFuture<Boolean> startCheck(Attempt attempt, String password) {
    CompletableFuture<Boolean> matches = new CompletableFuture<>();
    Runnable check = () -> matches.complete(attempt.stored().matches(password));
    return hashing.offer(attempt.address(), check) ? matches : null;
  }

  /** An unknown name is not logged, since it may be a password typed in the wrong place. */
  private synchronized LoginResult refuse(@Nullable User user, String address) {
    long total = refused.incrementAndGet();
    if (System.nanoTime() - loggedAt >= LOG_PAUSE_NANOS) {
      loggedAt = System.nanoTime();
      LOG.warn(
          "Refused a login from {}: {} ({} so far; at most one is logged each minute)",
          address,
          user == null ? "unknown user" : "wrong password for " + user.name(),
          total);
    }
    return LoginResult.Refused.WRONG_LOGIN;
  }

  /** {@code name:password}, or nothing if the header holds no Basic login. */
  private static String decode(@Nullable String header) {
    if (header == null || !header.regionMatches(true, 0, SCHEME, 0, SCHEME.length())) {
      return "";
    }
    try {
      return new String(
          Base64.getDecoder().decode(header.substring(SCHEME.length()).strip()),
          StandardCharsets.UTF_8);
    } catch (IllegalArgumentException e) {
      return "";
    }
  }

  private static byte[] randomKey() {
    byte[] key = new byte[32];
    RANDOM.nextBytes(key);
    return key;
  }
}
