package io.sluice.flink.client;

import io.sluice.core.spi.SluiceException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.util.ExceptionUtils;

/**
 * Finds the one line worth showing in a stack trace, which is all that Flink gives of a failure.
 */
final class Causes {
  private static final String CAUSED_BY = "Caused by: ";
  private static final String OWN = SluiceException.class.getName() + ": ";
  private static final Pattern CLASS_NAMES =
      Pattern.compile("^(?:[\\w.$]+(?:Exception|Error|Throwable): )+");

  private static final Pattern NO_STORAGE =
      Pattern.compile(
          "(?s).*Failed to create checkpoint storage.*?Caused by: (?:\\w+\\.)*(\\V*?)\\.?(?:\\."
              + " |\\R|$)");

  private Causes() {}

  /** Why a job has failed, in the user's terms where Flink's are of no help. */
  static String ofJob(String trace) {
    if (trace.contains("Cannot map checkpoint/savepoint state")) {
      return "The savepoint is one of another query, with other streams, keys, aggregates, windows"
          + " or patterns";
    }
    Matcher storage = NO_STORAGE.matcher(trace);
    return storage.lookingAt()
        ? "The cluster cannot write to the connection's STATE_DIR (" + storage.group(1) + ")"
        : of(trace);
  }

  static String of(Throwable failure) {
    return of(ExceptionUtils.stringifyException(failure));
  }

  /** Sluice's own message if there is one, and otherwise that of the root cause. */
  static String of(String trace) {
    List<String> causes =
        Stream.concat(
                trace.lines().limit(1),
                trace
                    .lines()
                    .filter(line -> line.startsWith(CAUSED_BY))
                    .map(line -> line.substring(CAUSED_BY.length())))
            .toList();
    String cause =
        causes.stream()
            .filter(line -> line.contains(OWN))
            .map(line -> line.substring(line.lastIndexOf(OWN)))
            .findFirst()
            .orElse(causes.isEmpty() ? "no cause is given" : causes.get(causes.size() - 1));
    return CLASS_NAMES.matcher(cause).replaceFirst("").replaceFirst("[.:]$", "");
  }
}
