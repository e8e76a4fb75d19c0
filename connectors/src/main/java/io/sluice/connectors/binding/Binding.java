package io.sluice.connectors.binding;

import io.sluice.connectors.spi.Options;
import java.util.List;
import java.util.Optional;

/** A checked definition of a stream, a table or a sink. Immutable. */
public abstract class Binding {
  /** What the definition names. */
  record Origin(
      String type,
      String format,
      Options options,
      Optional<String> connection,
      List<String> schemas,
      BindingSpec spec) {}

  final Origin origin;

  Binding(Origin origin) {
    this.origin = origin;
  }

  /** Its own keys, without those of its connection. */
  public final Options options() {
    return origin.options();
  }

  /** The {@code TYPE}, given or not. */
  public final String type() {
    return origin.type();
  }

  /** The name of the format, given or not; empty if the type has none. */
  public final String format() {
    return origin.format();
  }

  /** The connection in the catalog that it depends on. */
  public final Optional<String> connection() {
    return origin.connection();
  }

  /** The schemas in the catalog that it depends on. */
  public final List<String> schemas() {
    return origin.schemas();
  }

  public final BindingSpec spec() {
    return origin.spec();
  }
}
