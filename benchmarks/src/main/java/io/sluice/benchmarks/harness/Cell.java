package io.sluice.benchmarks.harness;

/** One contender on one line. It is measured in a JVM of its own. */
public record Cell(String contender, ClassPath classPath, String heap, Body body) {
  /** What runs in that JVM. It throws if a result is wrong. */
  public interface Body {
    Measurement measure(Scale scale) throws Exception;
  }

  /** With the heap that all rates are measured in. */
  public Cell(String contender, ClassPath classPath, Body body) {
    this(contender, classPath, "3g", body);
  }

  public static Cell sluice(Body body) {
    return new Cell("Sluice", ClassPath.SLUICE, body);
  }

  public static Cell esper(Body body) {
    return new Cell("Esper", ClassPath.ESPER, body);
  }

  public static Cell flink(Body body) {
    return new Cell("Flink", ClassPath.FLINK, body);
  }
}
