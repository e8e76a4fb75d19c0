package io.sluice.connectors.client.mqtt;

/**
 * The session that a client asks for.
 *
 * @param resumes whether to go on with one that the broker has
 * @param expirySeconds how long it outlasts the connection. MQTT 3 keeps it only if that is for
 *     ever.
 */
public record SessionTerms(String clientId, boolean resumes, long expirySeconds) {
  public static final long FOR_EVER = 0xFFFF_FFFFL;

  /** One that replaces any other, and ends with the connection. */
  public static SessionTerms clean(String clientId) {
    return new SessionTerms(clientId, false, 0);
  }

  /** Only a client that subscribes has a session to keep. */
  boolean receives() {
    return expirySeconds > 0;
  }
}
