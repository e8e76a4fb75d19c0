package io.sluice.connectors.httppush;

/** What became of a pushed body. */
public enum Delivery {
  /** Every running instance on the path has it. */
  ACCEPTED,
  /** No running query reads the path. */
  NO_LISTENER,
  /** It is over {@code --max-message-size}; the instances on the path are told. */
  TOO_LARGE
}
