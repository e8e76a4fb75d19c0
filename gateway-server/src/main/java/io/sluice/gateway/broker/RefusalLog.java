package io.sluice.gateway.broker;

import org.apache.activemq.artemis.api.core.Message;
import org.apache.activemq.artemis.core.server.ServerSession;
import org.apache.activemq.artemis.core.server.plugin.ActiveMQServerMessagePlugin;
import org.apache.activemq.artemis.core.transaction.Transaction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs one line for each message that the broker does not take. */
final class RefusalLog implements ActiveMQServerMessagePlugin {
  private static final Logger LOG = LoggerFactory.getLogger(RefusalLog.class);

  @Override
  public void onSendException(
      ServerSession session,
      Transaction transaction,
      Message message,
      boolean direct,
      boolean noAutoCreateQueue,
      Exception cause) {
    LOG.warn(
        "The embedded broker refused a message and disconnects its publisher: {}",
        cause.getMessage());
  }
}
