package io.sluice.core.convert;

import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import java.util.List;
import java.util.Map;

/** A value does not fit its type. Bad data is ordinary, so this has no stack trace. */
public final class Mismatch extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final int LONGEST_SHOWN = 80;

  private final String place;
  private final String problem;

  private Mismatch(String place, String problem) {
    super(problem, null, false, false);
    this.place = place;
    this.problem = problem;
  }

  static Mismatch of(Object value, DataType type) {
    return because(value, "is not of type " + type);
  }

  static Mismatch because(Object value, String complaint) {
    return new Mismatch("", show(value) + " " + complaint);
  }

  public static Mismatch missing() {
    return new Mismatch("", "the value is missing or null, which STRICT_VALIDATION forbids");
  }

  /** The same problem, as seen from the array or struct around the value. */
  Mismatch within(String step) {
    return new Mismatch(step + place, problem);
  }

  /** The problem for the user, given the name of the field that was being converted. */
  public String describe(String field) {
    return "Field " + field + place + ": " + problem;
  }

  /** The problem for the user, where the value has no name. */
  public String describe() {
    return place.isEmpty() ? problem : problem + ", at " + place;
  }

  private static String show(Object value) {
    if (value instanceof Map<?, ?>) {
      return "an object";
    }
    if (value instanceof List<?>) {
      return "an array";
    }
    String text = value instanceof byte[] bytes ? Bytes.wrap(bytes).toString() : value.toString();
    String shown = text.length() > LONGEST_SHOWN ? text.substring(0, LONGEST_SHOWN) + "..." : text;
    return value instanceof String ? '"' + shown + '"' : shown;
  }
}
