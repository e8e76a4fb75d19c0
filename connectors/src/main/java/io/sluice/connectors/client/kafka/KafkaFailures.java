package io.sluice.connectors.client.kafka;

import io.sluice.core.spi.ErrorCode;
import io.sluice.core.spi.SluiceException;
import java.util.Objects;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Says what Kafka's exceptions mean for the user. */
public final class KafkaFailures {
  private KafkaFailures() {}

  /** The action completes "Cannot ...". */
  public static SluiceException unavailable(String action, Cluster cluster, Throwable failure) {
    return new SluiceException(
        ErrorCode.SOURCE_UNAVAILABLE,
        "Cannot %s at the Kafka brokers %s: %s"
            .formatted(action, cluster.servers(), explain(failure)),
        failure);
  }

  public static String explain(Throwable failure) {
    Throwable cause = failure.getCause();
    if (failure instanceof SslAuthenticationException) {
      return "TLS failed (%s); check ROOT_CA_PATH, CERTIFICATION_PATH and the host's name"
          .formatted(Objects.requireNonNullElse(cause, failure).getMessage());
    }
    if (failure instanceof AuthenticationException) {
      return "they refused the login; check USERNAME, PASSWORD and SASL_MECHANISM";
    }
    if (failure instanceof AuthorizationException) {
      return "the user has no right to the topic";
    }
    if (failure instanceof UnknownTopicOrPartitionException) {
      return "there is no such topic; create it, or check DATASOURCE";
    }
    if (failure instanceof TimeoutException && !(cause instanceof KafkaException)) {
      return "they did not answer in time; start them, or check SERVER, TLS and the login of the"
          + " connection that CONF_KEY names";
    }
    return cause instanceof KafkaException
        ? explain(cause)
        : Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }
}
